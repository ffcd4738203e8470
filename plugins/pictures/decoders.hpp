#pragma once

#include <gst/video/video.h>

#include <string>
#include <string_view>

#include "plugins/handles.hpp"

namespace rpca::gst {

/// A single frame that belongs to no stream.
struct Still {
  BufferPtr buffer;
  GstVideoInfo info;
};

/// Uninitialised. Throws std::invalid_argument for a size that the library would not take as a frame.
[[nodiscard]] Still make_still(GstVideoFormat format, int width, int height);

// These give a file's first picture as it is stored, or throw with the cause alone. `bytes` is the file's content.
// Three formats are not left to GStreamer 1.22: it garbles 16-bit colour in PNG and the chroma of FFmpeg's 4:4:4 JPEG,
// and has no decoder for deep TIFF.
[[nodiscard]] Still decode_jpeg(std::string_view bytes);
[[nodiscard]] Still decode_png(std::string_view bytes);
[[nodiscard]] Still decode_tiff(const std::string& path);
[[nodiscard]] Still decode_with_gstreamer(const std::string& path, std::string_view bytes);

}  // namespace rpca::gst
