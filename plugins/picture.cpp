#include "plugins/picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "plugins/handles.hpp"
#include "plugins/orientation.hpp"
#include "plugins/video.hpp"

namespace rpca::gst {
namespace {

constexpr GstClockTime kDecodeTimeout = 60 * GST_SECOND;

std::string head_of(const std::string& path) {
  std::string head(1 << 16, '\0');
  std::ifstream{path, std::ios::binary}.read(head.data(), std::ssize(head));
  return head;
}

// GStreamer's JPEG decoder drops the tag by which a phone marks a photo as turned.
GstVideoOrientationMethod orientation_of(const std::string& path) {
  const std::string head = head_of(path);
  return head.starts_with("\xff\xd8") ? exif_orientation(head) : GST_VIDEO_ORIENTATION_IDENTITY;
}

GstVideoInfo plain_info(GstVideoFormat format, cv::Size size) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, format, size.width, size.height);
  return info;
}

BufferPtr convert(GstBuffer* buffer, GstVideoInfo from, GstVideoInfo to) {
  for (GstVideoInfo* info : {&from, &to}) {
    if (GST_VIDEO_INFO_IS_GRAY(info)) gst_video_colorimetry_from_string(&info->colorimetry, kGreyColorimetry);
    // The converter changes neither of these, and refuses to try.
    info->fps_n = 0;
    info->fps_d = 1;
    info->interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  }
  const std::unique_ptr<GstVideoConverter, Releaser<gst_video_converter_free>> converter{
      gst_video_converter_new(&from, &to,
                              gst_structure_new("options", GST_VIDEO_CONVERTER_OPT_DITHER_METHOD,
                                                GST_TYPE_VIDEO_DITHER_METHOD, GST_VIDEO_DITHER_NONE, nullptr))};
  if (!converter) throw std::runtime_error(fmt::format("cannot convert a picture from {}", GST_VIDEO_INFO_NAME(&from)));
  BufferPtr result{gst_buffer_new_allocate(nullptr, to.size, nullptr)};
  gst_video_converter_frame(converter.get(), &MappedFrame{buffer, from, GST_MAP_READ}.frame(),
                            &MappedFrame{result.get(), to, GST_MAP_WRITE}.frame());
  return result;
}

void lay_on_black(FrameView argb64, int width, int height) {
  for (int y = 0; y < height; ++y) {
    auto* pixel = reinterpret_cast<std::uint16_t*>(argb64.row(0, y));
    for (int x = 0; x < width; ++x, pixel += 4) {
      for (int colour = 1; colour < 4; ++colour) pixel[colour] = std::uint32_t{pixel[colour]} * pixel[0] / UINT16_MAX;
      pixel[0] = UINT16_MAX;
    }
  }
}

}  // namespace

SamplePtr decode_picture(const std::string& path) {
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
    throw std::runtime_error(error ? error.message() : "it is not a file");
  }
  // There is no parser for BMP, so its decoder must be pushed the file in one piece.
  const std::string feed =
      head_of(path).starts_with("BM")
          ? fmt::format("blocksize={} ! queue", std::min<std::uintmax_t>(std::filesystem::file_size(path), G_MAXINT))
          : "";
  const std::string description =
      fmt::format("filesrc name=file {} ! decodebin ! video/x-raw ! fakesink name=sink", feed);
  const PipelinePtr pipeline{gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, nullptr)};
  if (!pipeline) throw std::runtime_error("GStreamer's decodebin is not installed");
  const auto child = [&](const char* name) {
    return ObjectPtr<GstElement>{gst_bin_get_by_name(GST_BIN(pipeline.get()), name)};
  };
  g_object_set(child("file").get(), "location", path.c_str(), nullptr);
  gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);

  const ObjectPtr<GstBus> bus{gst_element_get_bus(pipeline.get())};
  const MessagePtr outcome{gst_bus_timed_pop_filtered(
      bus.get(), kDecodeTimeout, static_cast<GstMessageType>(GST_MESSAGE_ASYNC_DONE | GST_MESSAGE_ERROR))};
  if (outcome && GST_MESSAGE_TYPE(outcome.get()) == GST_MESSAGE_ERROR) {
    GError* error = nullptr;
    gst_message_parse_error(outcome.get(), &error, nullptr);
    const ErrorPtr owned{error};
    // That error says only "internal data stream error".
    const bool unexplained = g_error_matches(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED);
    throw std::runtime_error(unexplained ? "GStreamer cannot decode this kind of picture" : error->message);
  }
  GstSample* sample = nullptr;
  g_object_get(child("sink").get(), "last-sample", &sample, nullptr);
  if (sample == nullptr) throw std::runtime_error("it holds no picture");
  return SamplePtr{sample};
}

Frame load_picture(const std::string& path, const GstVideoInfo& like) {
  SamplePtr sample;
  try {
    sample = decode_picture(path);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("cannot read the picture {}: {}", path, error.what()));
  }
  const GstVideoOrientationMethod orientation = orientation_of(path);
  const cv::Size size{like.width, like.height};
  const cv::Size stored_size = transposes(orientation) ? cv::Size{size.height, size.width} : size;
  // By way of 16 bits, since the converter's 8-bit path from YUV to RGB is three levels too dark.
  const GstVideoInfo wide_info = plain_info(GST_VIDEO_FORMAT_ARGB64, size);
  const BufferPtr wide = convert(gst_sample_get_buffer(sample.get()), parse_caps(gst_sample_get_caps(sample.get())),
                                 plain_info(GST_VIDEO_FORMAT_ARGB64, stored_size));
  {
    // Rows of this format have no padding, so the turned picture fits in the same buffer.
    const MappedFrame mapped{wide.get(), wide_info, GST_MAP_READWRITE};
    const FrameView view = mapped.view();
    turned(cv::Mat{stored_size, CV_16UC4, view.planes[0]}, orientation).copyTo(cv::Mat{size, CV_16UC4, view.planes[0]});
    lay_on_black(view, like.width, like.height);
  }

  GstVideoInfo info = plain_info(GST_VIDEO_INFO_FORMAT(&like), size);
  info.colorimetry = like.colorimetry;
  info.chroma_site = like.chroma_site;
  const BufferPtr result = convert(wide.get(), wide_info, info);
  return Frame{video_format(like), MappedFrame{result.get(), info, GST_MAP_READ}.view()};
}

}  // namespace rpca::gst
