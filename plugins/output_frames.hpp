#pragma once

#include <deque>

#include "plugins/output_pad.hpp"
#include "rpca/engine.hpp"

// Fills the frames that the output pads have begun: most by way of the session, and the rest from its mask.
namespace rpca::gst {

/// Where the session is to draw. `spare_mask` takes the mask if only a transparent foreground needs it.
[[nodiscard]] Outputs session_outputs(std::deque<OutputPad>& pads, const VideoFormat& format, Frame& spare_mask);

/// Draws what the session does not: the original, and a transparent foreground.
void draw_remaining(std::deque<OutputPad>& pads, MappedFrame& input, ConstFrameView mask);

}  // namespace rpca::gst
