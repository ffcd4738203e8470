#pragma once

#include <cstdint>
#include <vector>

#include "rpca/frame.hpp"

namespace rpca::io {

/// One key frame of FFV1 version 1 (RFC 9043), which any decoder of that format reads, from a GRAY8 frame.
///
/// It is lossless for any picture, but small and quick only for a mask: the work is done where a row differs from the
/// one above. FFmpeg's encoder models every pixel, which takes longer than decoding and splitting the frame together,
/// and clears a buffer of 148 bytes for each pixel before it starts.
[[nodiscard]] std::vector<std::uint8_t> encode_mask(ConstFrameView mask, int width, int height);

}  // namespace rpca::io
