#include "media/normaliser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <optional>
#include <stdexcept>
#include <utility>

#include "media/convert.hpp"
#include "media/pipeline.hpp"
#include "plugins/handles.hpp"
#include "plugins/video.hpp"

namespace rpca::cli {
namespace {

constexpr double kLongestShuffle = 0.5;  // seconds
constexpr double kLeastRise = 1e-3;      // of a frame; less is a rounding error

bool is_native(const GstVideoInfo& info) {
  return std::ranges::count(pixel_formats(), GST_VIDEO_INFO_NAME(&info), &PixelFormat::name) > 0;
}

// Uncompressed files have no padding after a row, where GStreamer expects rows of whole words.
void remove_padding(GstVideoInfo& info) {
  if (!is_native(info)) return;
  const VideoFormat format = gst::video_format(info);
  info.size = 0;
  for (int plane = 0; plane < format.pixel->plane_count(); ++plane) {
    info.offset[plane] = info.size;
    info.stride[plane] = format.plane_row_bytes(plane);
    info.size += static_cast<gsize>(info.stride[plane]) * format.plane_rows(plane);
  }
}

// What the caps leave open or get wrong, settled as players settle it.
GstVideoInfo describe(GstSample* sample, double frame_rate) {
  GstVideoInfo info;
  if (!gst_video_info_from_caps(&info, gst_sample_get_caps(sample))) {
    throw std::runtime_error("the decoder's frames have no usable format");
  }
  validate(VideoFormat{&pixel_format("GRAY8"), info.width, info.height});
  GstBuffer* buffer = gst_sample_get_buffer(sample);
  if (info.fps_n <= 0) {
    const double duration = to_seconds(GST_BUFFER_DURATION(buffer));
    gst_util_double_to_fraction(duration > 0 ? 1 / duration : frame_rate, &info.fps_n, &info.fps_d);
  }
  info.par_n = std::abs(info.par_n);  // avidemux passes on the sign that marks top-down rows
  if (info.par_n == 0 || info.par_d <= 0) info.par_n = info.par_d = 1;
  if (gst_buffer_get_size(buffer) < info.size) remove_padding(info);

  GstVideoInfo usual;
  gst_video_info_set_format(&usual, GST_VIDEO_INFO_FORMAT(&info), info.width, info.height);
  GstVideoColorimetry& colour = info.colorimetry;
  if (!GST_VIDEO_INFO_IS_YUV(&info)) colour = usual.colorimetry;
  if (colour.range == GST_VIDEO_COLOR_RANGE_UNKNOWN) colour.range = usual.colorimetry.range;
  if (colour.matrix == GST_VIDEO_COLOR_MATRIX_UNKNOWN) colour.matrix = usual.colorimetry.matrix;

  if (info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED) {
    const bool interlaced = GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
    info.interlace_mode = interlaced ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  }
  if (GST_VIDEO_INFO_IS_INTERLACED(&info) && GST_VIDEO_INFO_FIELD_ORDER(&info) == GST_VIDEO_FIELD_ORDER_UNKNOWN) {
    GST_VIDEO_INFO_FIELD_ORDER(&info) = GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF)
                                            ? GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
                                            : GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST;
  }
  return info;
}

// A format of the same colour model that loses nothing.
GstVideoFormat nearest_format(const GstVideoInfo& info) {
  if (!GST_VIDEO_INFO_IS_RGB(&info)) return planar_format(info);
  return GST_VIDEO_INFO_COMP_DEPTH(&info, 0) > 8 ? GST_VIDEO_FORMAT_RGBA64_LE : GST_VIDEO_FORMAT_RGB;
}

// GStreamer's converter only moves values about here: it is never asked to change colours.
class Unpacker {
 public:
  explicit Unpacker(const GstVideoInfo& from) : from_{from}, to_{reformat(from, nearest_format(from))} {
    GstStructure* config = gst_structure_new("options", GST_VIDEO_CONVERTER_OPT_MATRIX_MODE, GST_TYPE_VIDEO_MATRIX_MODE,
                                             GST_VIDEO_MATRIX_MODE_NONE, GST_VIDEO_CONVERTER_OPT_DITHER_METHOD,
                                             GST_TYPE_VIDEO_DITHER_METHOD, GST_VIDEO_DITHER_NONE, nullptr);
    converter_.reset(gst_video_converter_new(&from_, &to_, config));
    if (!converter_) throw std::runtime_error(fmt::format("pixel format {} is not supported", from.finfo->name));
  }

  Picture operator()(GstBuffer* buffer) {
    const gst::BufferPtr unpacked{gst_buffer_new_allocate(nullptr, to_.size, nullptr)};
    GstVideoFrame in;
    GstVideoFrame out;
    if (!gst_video_frame_map(&in, &from_, buffer, GST_MAP_READ)) throw std::runtime_error("a frame is too short");
    gst_video_frame_map(&out, &to_, unpacked.get(), GST_MAP_WRITE);
    gst_video_converter_frame(converter_.get(), &in, &out);
    cv::Mat deep_rgb;
    if (!is_native(to_)) {
      deep_rgb.create(to_.height, to_.width, CV_16UC3);
      cv::mixChannels(cv::Mat(to_.height, to_.width, CV_16UC4, out.data[0], to_.stride[0]), deep_rgb,
                      {0, 0, 1, 1, 2, 2});
    }
    gst_video_frame_unmap(&in);
    gst_video_frame_unmap(&out);
    if (deep_rgb.empty()) return {to_, unpacked.get()};

    const Picture yuv = from_image(deep_rgb);
    GstVideoInfo info = reformat(from_, GST_VIDEO_INFO_FORMAT(&yuv.info()));
    info.colorimetry = yuv.info().colorimetry;
    return {info, yuv.buffer()};
  }

 private:
  GstVideoInfo from_;
  GstVideoInfo to_;
  std::unique_ptr<GstVideoConverter, decltype(&gst_video_converter_free)> converter_{nullptr, gst_video_converter_free};
};

}  // namespace

struct Normaliser::State {
  double frame_rate = 0;
  gst::CapsPtr caps{};
  GstVideoInfo info{};
  std::optional<Unpacker> unpacker{};

  bool started = false;
  bool seeked = false;
  double first_running_time = 0;
  double first_stream_time = 0;
  double offset = 0;  // from running time to ours
  double last_time = 0;
  double last_duration = 0;
  GstClockTime last_stamp = GST_CLOCK_TIME_NONE;

  // A missing time, or one that does not rise, follows on from the frame before. Later ones keep their spacing.
  double time_of(GstSample* sample) {
    const GstSegment* segment = gst_sample_get_segment(sample);
    const GstClockTime stamp = GST_BUFFER_PTS(gst_sample_get_buffer(sample));
    const bool timed = segment != nullptr && segment->format == GST_FORMAT_TIME;
    const double running = to_seconds(timed ? gst_segment_to_running_time(segment, GST_FORMAT_TIME, stamp) : stamp);
    const double stream = to_seconds(timed ? gst_segment_to_stream_time(segment, GST_FORMAT_TIME, stamp) : stamp);
    const bool repeated = std::exchange(last_stamp, stamp) == stamp;
    double time = running + offset;
    if (!std::exchange(started, true)) {
      first_running_time = std::isnan(running) ? 0 : running;
      first_stream_time = stream;
      time = 0;
    } else if (std::exchange(seeked, false)) {
      time = stream - first_stream_time;
    } else if (!(time > last_time + last_duration * kLeastRise)) {
      // After damage a decoder gives a few frames out of order. They must not push all later ones back.
      const bool shuffled = time > last_time - kLongestShuffle;
      time = last_time + (shuffled && !repeated ? std::min(last_duration, 1e-3) : last_duration);
      if (shuffled) return last_time = time;
    }
    if (!std::isnan(running)) offset = time - running;
    return last_time = time;
  }
};

Normaliser::Normaliser(double frame_rate) : state_{std::make_unique<State>(State{.frame_rate = frame_rate})} {}
Normaliser::Normaliser(Normaliser&&) noexcept = default;
Normaliser& Normaliser::operator=(Normaliser&&) noexcept = default;
Normaliser::~Normaliser() = default;

Picture Normaliser::operator()(GstSample* sample, GstVideoOrientationMethod orientation) {
  State& s = *state_;
  if (gst_sample_get_caps(sample) != s.caps.get()) {
    s.info = describe(sample, s.frame_rate);
    s.caps.reset(gst_caps_ref(gst_sample_get_caps(sample)));
    s.unpacker.reset();
    if (!is_native(s.info)) s.unpacker.emplace(s.info);
  }
  GstBuffer* buffer = gst_sample_get_buffer(sample);
  Picture picture = turn(s.unpacker ? (*s.unpacker)(buffer) : Picture{s.info, buffer}, orientation);
  picture.time = s.time_of(sample);
  const double duration = to_seconds(GST_BUFFER_DURATION(buffer));
  picture.duration = s.last_duration = duration > 0 ? duration : static_cast<double>(s.info.fps_d) / s.info.fps_n;
  return picture;
}

void Normaliser::after_seek() { state_->seeked = true; }
double Normaliser::first_running_time() const { return state_->first_running_time; }
double Normaliser::first_stream_time() const { return state_->first_stream_time; }

}  // namespace rpca::cli
