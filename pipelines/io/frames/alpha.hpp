#pragma once

#include "io/frames/video_frame.hpp"

namespace rpca::io {

/// The pixel format that is `opaque` with alpha. Throws std::invalid_argument if there is none.
[[nodiscard]] AVPixelFormat with_alpha(AVPixelFormat opaque);

/// `frame` in the pixel format with_alpha(opaque). `alpha` is GRAY8 of the same size.
[[nodiscard]] Owned<AVFrame> join_alpha(const VideoFrame& frame, AVPixelFormat opaque, const VideoFrame& alpha);

}  // namespace rpca::io
