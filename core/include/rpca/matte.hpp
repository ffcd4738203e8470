#pragma once

#include "rpca/api.hpp"
#include "rpca/frame.hpp"

namespace rpca {

/// Makes an alpha plane from the mask of a frame of `format`: 0 wherever the mask is, and rising to 255 over the two
/// pixels inside each outline. The frame's own edge is no outline. Both are GRAY8, and must not overlap.
RPCA_API void soften_mask(const VideoFormat& format, ConstFrameView mask, FrameView alpha);

}  // namespace rpca
