#pragma once

#include <gst/video/video.h>

#include <string>

#include "rpca/frame.hpp"

namespace rpca::gst {

/// Decodes a picture file, sets it upright, and converts it to `format` with the colorimetry of `stream`. What is
/// transparent becomes black. Throws std::runtime_error naming the path and the cause.
[[nodiscard]] Frame read_picture(const std::string& path, const VideoFormat& format, const GstVideoInfo& stream);

}  // namespace rpca::gst
