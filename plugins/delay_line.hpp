#pragma once

#include <gst/video/video.h>

#include <deque>
#include <optional>

#include "plugins/handles.hpp"

namespace rpca::gst {

/// The frames that `lookahead` holds back, and the serialized events that wait in line with them.
class DelayLine {
 public:
  /// A frame or an event.
  struct Item {
    BufferPtr frame;
    EventPtr event;
    double time = 0;  ///< as the session counts it
  };

  /// Keeps a copy, since the buffer may be one of a camera's few.
  void hold(GstBuffer* frame, GstCaps* caps, const GstVideoInfo& info, double time);
  void hold(EventPtr event) { items_.push_back({nullptr, std::move(event)}); }

  /// The next item, unless it is a frame and none is due.
  [[nodiscard]] std::optional<Item> release(bool frame_is_due);
  /// Leaves the events, and returns how many frames went.
  std::size_t drop_frames();
  [[nodiscard]] bool empty() const { return items_.empty(); }

 private:
  std::deque<Item> items_;
  PoolPtr pool_;
};

}  // namespace rpca::gst
