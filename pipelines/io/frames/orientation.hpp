#pragma once

#include "io/frames/video_frame.hpp"
#include "rpca/exif.hpp"

namespace rpca::io {

/// From a video's display matrix, to the nearest quarter turn.
[[nodiscard]] Orientation orientation_of(const AVStream& stream);

[[nodiscard]] VideoFrame turned(const VideoFrame& frame, Orientation turn);

}  // namespace rpca::io
