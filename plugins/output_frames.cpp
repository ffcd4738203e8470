#include "plugins/output_frames.hpp"

#include "plugins/cutout.hpp"

namespace rpca::gst {

Outputs session_outputs(std::deque<OutputPad>& pads, const VideoFormat& format, Frame& spare_mask) {
  Outputs outputs;
  bool needs_mask = false;
  for (OutputPad& pad : pads) {
    if (pad.frame() == nullptr) continue;
    const FrameView view = pad.frame()->view();
    if (pad.output() == Output::kBackground) outputs.background = view;
    if (pad.output() == Output::kForeground && !pad.transparent()) outputs.foreground = view;
    if (pad.output() == Output::kMask) outputs.mask = view;
    if (pad.output() == Output::kResidual) outputs.residual = view;
    needs_mask = needs_mask || pad.transparent();
  }
  if (needs_mask && !outputs.mask) {
    if (spare_mask.format() != format.mask_format()) spare_mask = Frame{format.mask_format()};
    outputs.mask = spare_mask.view();
  }
  return outputs;
}

void draw_remaining(std::deque<OutputPad>& pads, MappedFrame& input, ConstFrameView mask) {
  for (OutputPad& pad : pads) {
    MappedFrame* frame = pad.frame();
    if (frame == nullptr) continue;
    if (pad.output() == Output::kOriginal) copy_frame(video_format(input.frame().info), input.view(), frame->view());
    if (pad.transparent()) cut_out(input.frame(), mask, frame->frame());
  }
}

}  // namespace rpca::gst
