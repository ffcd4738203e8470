#pragma once

namespace rpca::cli {

inline constexpr const char* kDeepDecoder = "rpcadeepdec";

/// Gives decodebin a decoder for FFV1 and for grey H.265 that takes any pixel format. gst-libav 1.22 crashes on those
/// that lab cameras and archives use: 10- and 12-bit grey, and 16-bit colour.
void register_deep_decoder();

}  // namespace rpca::cli
