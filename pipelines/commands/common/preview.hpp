#pragma once

#include "io/frames/video_frame.hpp"

namespace rpca::cli {

/// The four side by side, two over two, with their names. 8-bit I420, and no larger than about 1920x1080 in area.
[[nodiscard]] io::VideoFrame compose_preview(const io::VideoFrame& original, const io::VideoFrame& background,
                                             const io::VideoFrame& foreground, const io::VideoFrame& mask);

}  // namespace rpca::cli
