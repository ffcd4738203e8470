#pragma once

#include <gst/video/video.h>

#include "rpca/frame.hpp"

namespace rpca::gst {

/// Writes `input` to `output`, with a soft edge inside `mask` and transparent black outside. `output` has any 8-bit
/// format with alpha. Only the foreground's pixels are converted, and exactly, by the matrix and range of each side.
/// GstVideoConverter takes twice as long on street footage and turns white into 253; by way of 16 bits, ten times.
void cut_out(const GstVideoFrame& input, ConstFrameView mask, GstVideoFrame& output);

}  // namespace rpca::gst
