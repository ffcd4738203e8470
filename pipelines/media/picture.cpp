#include "media/picture.hpp"

#include <string>

#include "plugins/handles.hpp"
#include "plugins/video.hpp"

namespace rpca::cli {

void start_gstreamer() { gst_init(nullptr, nullptr); }

GstVideoInfo video_info(const VideoFormat& format) {
  start_gstreamer();
  validate(format);
  GstVideoInfo info;
  gst_video_info_set_format(&info, gst_video_format_from_string(std::string{format.pixel->name}.c_str()), format.width,
                            format.height);
  if (format.full_range) info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  info.fps_n = 25;
  return info;
}

GstVideoInfo mask_info(const GstVideoInfo& info) { return reformat(info, GST_VIDEO_FORMAT_GRAY8); }

GstVideoInfo reformat(const GstVideoInfo& info, GstVideoFormat format, int width, int height) {
  GstVideoInfo result;
  gst_video_info_set_interlaced_format(&result, format, info.interlace_mode, width, height);
  GST_VIDEO_INFO_FIELD_ORDER(&result) = GST_VIDEO_INFO_FIELD_ORDER(&info);
  result.par_n = info.par_n;
  result.par_d = info.par_d;
  result.fps_n = info.fps_n;
  result.fps_d = info.fps_d;
  if (GST_VIDEO_INFO_IS_YUV(&info) && GST_VIDEO_INFO_IS_YUV(&result)) {
    result.colorimetry = info.colorimetry;
    result.chroma_site = info.chroma_site;
  } else if (GST_VIDEO_INFO_IS_YUV(&result)) {
    gst_video_colorimetry_from_string(&result.colorimetry, height > 576 ? "bt709" : "bt601");
  }
  return result;
}

GstVideoInfo reformat(const GstVideoInfo& info, GstVideoFormat format) {
  return reformat(info, format, info.width, info.height);
}

GstVideoFormat planar_format(const Sampling& sampling) {
  const auto [grey, bits, shift_x, shift_y] = sampling;
  if (grey) return bits > 8 ? GST_VIDEO_FORMAT_GRAY16_LE : GST_VIDEO_FORMAT_GRAY8;
  if (bits > 10) return GST_VIDEO_FORMAT_Y444_16LE;
  if (shift_x == 0) return bits > 8 ? GST_VIDEO_FORMAT_Y444_10LE : GST_VIDEO_FORMAT_Y444;
  if (shift_y == 0) return bits > 8 ? GST_VIDEO_FORMAT_I422_10LE : GST_VIDEO_FORMAT_Y42B;
  return bits > 8 ? GST_VIDEO_FORMAT_I420_10LE : GST_VIDEO_FORMAT_I420;
}

GstVideoFormat planar_format(const GstVideoInfo& info) {
  return planar_format({GST_VIDEO_INFO_IS_GRAY(&info), static_cast<int>(GST_VIDEO_INFO_COMP_DEPTH(&info, 0)),
                        info.finfo->w_sub[1], info.finfo->h_sub[1]});
}

// Even a new picture is mapped only for reading: it is plain memory, and a write lock would keep encoders out.
struct Picture::Mapping {
  Mapping(const GstVideoInfo& layout, GstBuffer* owned)
      : buffer{owned}, info{layout}, format{gst::video_format(layout)}, frame{owned, layout, GST_MAP_READ} {}

  gst::BufferPtr buffer;
  GstVideoInfo info;
  VideoFormat format;
  gst::MappedFrame frame;
};

Picture::Picture(const GstVideoInfo& info) {
  GstAllocationParams aligned{};
  aligned.align = 63;
  const GstVideoInfo layout = reformat(info, GST_VIDEO_INFO_FORMAT(&info));
  mapping_ = std::make_shared<Mapping>(layout, gst_buffer_new_allocate(nullptr, layout.size, &aligned));
}

Picture::Picture(const GstVideoInfo& info, GstBuffer* buffer)
    : mapping_{std::make_shared<Mapping>(info, gst_buffer_ref(buffer))} {}

const VideoFormat& Picture::format() const { return mapping_->format; }
const GstVideoInfo& Picture::info() const { return mapping_->info; }
GstBuffer* Picture::buffer() const { return mapping_->buffer.get(); }
ConstFrameView Picture::view() const { return mapping_->frame.view(); }
FrameView Picture::pixels() { return mapping_->frame.view(); }

Picture Picture::sibling(const GstVideoInfo& info) const {
  Picture result{info};
  result.time = time;
  result.duration = duration;
  result.number = number;
  return result;
}

Picture Picture::clone() const {
  Picture result = sibling(info());
  copy_frame(format(), view(), result.pixels());
  return result;
}

}  // namespace rpca::cli
