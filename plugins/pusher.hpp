#pragma once

#include <gst/gst.h>

#include <cstddef>
#include <optional>
#include <vector>

#include "plugins/handles.hpp"
#include "plugins/timing.hpp"

namespace rpca::gst {

/// How frames and serialized events get from the streaming thread to a source pad.
class Pusher {
 public:
  virtual ~Pusher() = default;

  /// Waits until a frame of `bytes` can be sent, and adds to `dropped` the frames that it gave up on. Returns nothing
  /// if the frame is wanted, and otherwise the flow that stands for it.
  virtual std::optional<GstFlowReturn> make_room(std::size_t bytes, std::vector<BufferPtr>& dropped) = 0;
  virtual GstFlowReturn send(BufferPtr frame, std::optional<WallClock::time_point> deadline) = 0;
  /// Flush events come this way too, flush-start from any thread.
  virtual bool send(EventPtr event) = 0;
  /// Downstream has changed, so what it answered so far no longer counts.
  virtual void renew() {}
  /// Whether sending only queues. The streaming thread must then not wait for downstream's answers or buffers.
  [[nodiscard]] virtual bool queued() const = 0;
};

/// Pushes from the streaming thread, as an ordinary filter does.
class DirectPusher final : public Pusher {
 public:
  explicit DirectPusher(GstPad* pad) : pad_{pad} {}

  std::optional<GstFlowReturn> make_room(std::size_t /*bytes*/, std::vector<BufferPtr>& /*dropped*/) override {
    return std::nullopt;
  }
  GstFlowReturn send(BufferPtr frame, std::optional<WallClock::time_point> /*deadline*/) override {
    const GstFlowReturn flow = gst_pad_push(pad_, frame.release());
    // Downstream changed while the frame was being made. The next one will suit it.
    return flow == GST_FLOW_NOT_NEGOTIATED && gst_pad_needs_reconfigure(pad_) ? GST_FLOW_OK : flow;
  }
  bool send(EventPtr event) override { return gst_pad_push_event(pad_, event.release()); }
  [[nodiscard]] bool queued() const override { return false; }

 private:
  GstPad* pad_;
};

/// Whether a waiting event must still be delivered after a flush, since nobody will send it again.
[[nodiscard]] inline bool outlives_flush(const GstEvent* event) {
  return GST_EVENT_IS_STICKY(event) && event->type != GST_EVENT_SEGMENT && event->type != GST_EVENT_EOS &&
         event->type != GST_EVENT_STREAM_GROUP_DONE;
}

}  // namespace rpca::gst
