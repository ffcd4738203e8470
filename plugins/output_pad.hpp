#pragma once

#include <gst/video/video.h>

#include <atomic>
#include <memory>
#include <optional>

#include "plugins/caps.hpp"
#include "plugins/handles.hpp"
#include "plugins/pusher.hpp"
#include "plugins/video.hpp"

namespace rpca::gst {

/// A source pad: which output it carries, its caps and its pool, and the frame that is being made for it.
/// All but the choice of output belongs to the streaming thread.
class OutputPad {
 public:
  OutputPad(GstPad* pad, Output output, std::unique_ptr<Pusher> pusher)
      : pad_{pad}, pusher_{std::move(pusher)}, selected_{output} {}

  [[nodiscard]] GstPad* get() const { return pad_; }
  [[nodiscard]] Pusher& pusher() const { return *pusher_; }

  /// Takes effect at the next frame.
  void select(Output output);
  [[nodiscard]] Output selected() const { return selected_; }

  /// Sends the caps that follow from `input`, if they are new.
  void negotiate(GstCaps* input);

  /// Gets a buffer for the next frame. Returns nothing if the pad wants one, and otherwise the flow that stands for it.
  std::optional<GstFlowReturn> begin_frame(GstCaps* input, std::vector<BufferPtr>& dropped);
  /// Null unless a frame was begun.
  [[nodiscard]] MappedFrame* frame() { return mapping_ ? &*mapping_ : nullptr; }
  [[nodiscard]] Output output() const { return output_; }
  [[nodiscard]] bool transparent() const { return choice_.transparent; }
  [[nodiscard]] BufferPtr take_frame();

  void stop();

 private:
  [[nodiscard]] PoolPtr downstream_pool() const;

  GstPad* pad_;
  std::unique_ptr<Pusher> pusher_;
  std::atomic<Output> selected_;

  Output output_ = Output::kBackground;
  Choice choice_;
  GstVideoInfo info_{};
  PoolPtr pool_;
  BufferPtr buffer_;
  std::optional<MappedFrame> mapping_;
};

}  // namespace rpca::gst
