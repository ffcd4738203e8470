#pragma once

#include <gst/video/video.h>

#include <string>

#include "plugins/handles.hpp"
#include "rpca/frame.hpp"

namespace rpca::gst {

/// The first frame of a file, as it is stored. Throws std::runtime_error with the cause alone, without the name.
[[nodiscard]] SamplePtr decode_picture(const std::string& path);

/// Decodes a picture file to the size, pixel format and colours of `like`. What is transparent becomes black.
/// Throws std::runtime_error naming the path and the cause.
[[nodiscard]] Frame load_picture(const std::string& path, const GstVideoInfo& like);

}  // namespace rpca::gst
