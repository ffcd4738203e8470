#pragma once

#include "io/frames/video_frame.hpp"

// Between HDR video (PQ or HLG) and pictures that any viewer shows rightly: BT.709 colours, of 16 bits.
namespace rpca::io {

[[nodiscard]] bool is_hdr(const FrameInfo& info);

/// HDR's reference white of 203 cd/m² (ITU-R BT.2408) becomes nearly white, and what is brighter is squeezed in above.
[[nodiscard]] VideoFrame tone_mapped(const VideoFrame& hdr);

/// Undoes that, for video of `hdr`, apart from colours that lay outside BT.709.
[[nodiscard]] VideoFrame tone_unmapped(const VideoFrame& picture, const FrameInfo& hdr);

}  // namespace rpca::io
