#include "plugins/pictures/picture_file.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <filesystem>
#include <opencv2/core.hpp>
#include <stdexcept>
#include <string_view>
#include <system_error>

#include "plugins/pictures/decoders.hpp"
#include "plugins/video.hpp"
#include "rpca/exif.hpp"

namespace rpca::gst {
namespace {

using MappedFilePtr = std::unique_ptr<GMappedFile, Releaser<g_mapped_file_unref>>;

MappedFilePtr map_file(const std::string& path) {
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
    throw std::runtime_error(error ? error.message() : "it is not a file");
  }
  GError* error = nullptr;
  MappedFilePtr file{g_mapped_file_new(path.c_str(), FALSE, &error)};
  if (const ErrorPtr owned{error}) throw std::runtime_error(owned->message);
  return file;
}

Still decode_picture(const std::string& path, std::string_view bytes) {
  if (bytes.starts_with("\xff\xd8")) return decode_jpeg(bytes);
  if (bytes.starts_with("\x89PNG")) return decode_png(bytes);
  if (bytes.starts_with("II") || bytes.starts_with("MM")) return decode_tiff(path);
  return decode_with_gstreamer(path, bytes);
}

Still convert(const Still& from, Still to) {
  GstVideoInfo in = from.info;
  GstVideoInfo out = to.info;
  for (GstVideoInfo* info : {&in, &out}) {
    if (GST_VIDEO_INFO_IS_GRAY(info)) gst_video_colorimetry_from_string(&info->colorimetry, kGreyColorimetry);
    // The converter changes neither of these, and refuses to try.
    info->fps_n = 0;
    info->fps_d = 1;
    info->interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  }
  const std::unique_ptr<GstVideoConverter, Releaser<gst_video_converter_free>> converter{
      gst_video_converter_new(&in, &out,
                              gst_structure_new("options", GST_VIDEO_CONVERTER_OPT_DITHER_METHOD,
                                                GST_TYPE_VIDEO_DITHER_METHOD, GST_VIDEO_DITHER_NONE, nullptr))};
  if (!converter) throw std::runtime_error(fmt::format("its {} pixels cannot be converted", GST_VIDEO_INFO_NAME(&in)));
  gst_video_converter_frame(converter.get(), &MappedFrame{from.buffer.get(), in, GST_MAP_READ}.frame(),
                            &MappedFrame{to.buffer.get(), out, GST_MAP_WRITE}.frame());
  return to;
}

/// From ARGB64 to ARGB64. Without `has_alpha`, what stands in its place may be any filler.
Still upright_on_black(const Still& stored, Orientation turn, bool has_alpha) {
  const MappedFrame from{stored.buffer.get(), stored.info, GST_MAP_READWRITE};
  cv::Mat_<cv::Vec4w> pixels(stored.info.height, stored.info.width,
                             reinterpret_cast<cv::Vec4w*>(from.view().planes[0]));
  for (cv::Vec4w& argb : pixels) {
    if (has_alpha) argb *= argb[0] / double{UINT16_MAX};
    argb[0] = UINT16_MAX;
  }
  if (turn.transpose) pixels = cv::Mat{pixels.t()};
  if (turn.mirror) cv::flip(pixels, pixels, 1);
  if (turn.flip) cv::flip(pixels, pixels, 0);
  Still upright = make_still(GST_VIDEO_FORMAT_ARGB64, pixels.cols, pixels.rows);
  gst_buffer_fill(upright.buffer.get(), 0, pixels.data, upright.info.size);
  return upright;
}

}  // namespace

Still make_still(GstVideoFormat format, int width, int height) {
  validate(VideoFormat{&pixel_format("GRAY8"), width, height});
  GstVideoInfo info;
  gst_video_info_set_format(&info, format, width, height);
  return {BufferPtr{gst_buffer_new_allocate(nullptr, info.size, nullptr)}, info};
}

Frame read_picture(const std::string& path, const VideoFormat& format, const GstVideoInfo& stream) try {
  const MappedFilePtr file = map_file(path);
  const std::string_view bytes{g_mapped_file_get_contents(file.get()), g_mapped_file_get_length(file.get())};
  const Still stored = decode_picture(path, bytes);
  const Orientation turn = exif_orientation(bytes);

  // By way of 16 bits, since the converter's 8-bit path from YUV to RGB is three levels too dark.
  const Still scaled =
      convert(stored, turn.transpose ? make_still(GST_VIDEO_FORMAT_ARGB64, format.height, format.width)
                                     : make_still(GST_VIDEO_FORMAT_ARGB64, format.width, format.height));
  Still wanted = make_still(gst_format(*format.pixel), format.width, format.height);
  if (wanted.info.finfo == stream.finfo) {
    wanted.info.colorimetry = stream.colorimetry;
    wanted.info.chroma_site = stream.chroma_site;
  }
  const Still result =
      convert(upright_on_black(scaled, turn, GST_VIDEO_INFO_HAS_ALPHA(&stored.info)), std::move(wanted));
  return Frame{format, MappedFrame{result.buffer.get(), result.info, GST_MAP_READ}.view()};
} catch (const std::exception& error) {
  throw std::runtime_error(fmt::format("cannot read the picture {}: {}", path, error.what()));
}

}  // namespace rpca::gst
