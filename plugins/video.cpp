#include "plugins/video.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace rpca::gst {

GstVideoFormat gst_format(const PixelFormat& pixel) {
  return gst_video_format_from_string(std::string{pixel.name}.c_str());
}

CapsPtr supported_caps() {
  std::vector<GstVideoFormat> formats;
  for (const PixelFormat& pixel : pixel_formats()) formats.push_back(gst_format(pixel));
  return CapsPtr{gst_video_make_raw_caps(formats.data(), formats.size())};
}

GstVideoInfo parse_caps(const GstCaps* caps) {
  GstVideoInfo info;
  if (!gst_video_info_from_caps(&info, caps)) {
    throw std::invalid_argument(
        fmt::format("these caps are not usable video: {}", TextPtr{gst_caps_to_string(caps)}.get()));
  }
  return info;
}

VideoFormat video_format(const GstVideoInfo& info) {
  const VideoFormat format{&pixel_format(GST_VIDEO_INFO_NAME(&info)), info.width, info.height,
                           !GST_VIDEO_INFO_IS_YUV(&info) || info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255};
  validate(format);
  return format;
}

MappedFrame::MappedFrame(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags flags) {
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  if (meta != nullptr && (meta->format != GST_VIDEO_INFO_FORMAT(&info) || std::cmp_less(meta->width, info.width) ||
                          std::cmp_less(meta->height, info.height))) {
    throw std::runtime_error(fmt::format("a buffer holds {}x{} {}, but its caps say {}x{} {}", meta->width,
                                         meta->height, gst_video_format_to_string(meta->format), info.width,
                                         info.height, GST_VIDEO_INFO_NAME(&info)));
  }
  if (!gst_video_frame_map(&frame_, &info, buffer,
                           static_cast<GstMapFlags>(int{flags} | GST_VIDEO_FRAME_MAP_FLAG_NO_REF))) {
    throw std::runtime_error(fmt::format("a buffer of {} bytes cannot be mapped as {}x{} {}, which takes {}",
                                         gst_buffer_get_size(buffer), info.width, info.height,
                                         GST_VIDEO_INFO_NAME(&info), info.size));
  }
  // Mapping takes the size from the meta, in which a decoder may count its padding.
  frame_.info.width = info.width;
  frame_.info.height = info.height;
}

MappedFrame::~MappedFrame() { gst_video_frame_unmap(&frame_); }

FrameView MappedFrame::view() const {
  FrameView view;
  for (int plane = 0; plane < std::min<int>(GST_VIDEO_FRAME_N_PLANES(&frame_), kMaxPlanes); ++plane) {
    view.planes[plane] = static_cast<std::uint8_t*>(GST_VIDEO_FRAME_PLANE_DATA(&frame_, plane));
    view.strides[plane] = GST_VIDEO_FRAME_PLANE_STRIDE(&frame_, plane);
  }
  return view;
}

void copy_metadata(GstBuffer* from, GstBuffer* to) {
  gst_buffer_copy_into(to, from, static_cast<GstBufferCopyFlags>(GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS), 0,
                       -1);
  static const GQuark memory = g_quark_from_static_string(GST_META_TAG_MEMORY_STR);
  static const GQuark reference = g_quark_from_static_string(GST_META_TAG_MEMORY_REFERENCE_STR);
  static const GQuark copy = g_quark_from_static_string("gst-copy");
  gpointer position = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(from, &position)) {
    const GstMetaInfo& kind = *meta->info;
    if (gst_meta_api_type_has_tag(kind.api, memory) || gst_meta_api_type_has_tag(kind.api, reference)) continue;
    GstMetaTransformCopy whole{FALSE, 0, static_cast<gsize>(-1)};
    if (kind.transform_func != nullptr) kind.transform_func(to, meta, from, copy, &whole);
  }
}

PoolPtr make_pool(GstCaps* caps, const GstVideoInfo& info) {
  PoolPtr pool{gst_video_buffer_pool_new()};
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  gst_buffer_pool_config_set_params(config, caps, info.size, 0, 0);
  GstAllocationParams cache_lines{};
  cache_lines.align = 63;
  gst_buffer_pool_config_set_allocator(config, nullptr, &cache_lines);
  if (!gst_buffer_pool_set_config(pool.get(), config) || !gst_buffer_pool_set_active(pool.get(), TRUE)) {
    throw std::runtime_error(fmt::format("cannot make a pool of {}x{} frames", info.width, info.height));
  }
  return pool;
}

}  // namespace rpca::gst
