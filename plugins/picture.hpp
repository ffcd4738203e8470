#pragma once

#include <gst/video/video.h>

#include <string>

#include "rpca/frame.hpp"

namespace rpca::gst {

/// Decodes a picture file to the size, pixel format and colours of `like`. What is transparent becomes black.
/// Throws std::runtime_error naming the path and the cause.
[[nodiscard]] Frame load_picture(const std::string& path, const GstVideoInfo& like);

}  // namespace rpca::gst
