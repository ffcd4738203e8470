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
    double time = 0;     ///< as the engine counts it
    double elapsed = 0;  ///< the same without its steps back
  };

  /// Keeps a copy, since the buffer may be one of a camera's few. `interval` is the nominal time between frames.
  /// Throws std::invalid_argument as soon as it is clear that `lookahead` seconds of frames will not fit in memory.
  void hold(GstBuffer* frame, GstCaps* caps, const GstVideoInfo& info, double time, double interval, double lookahead);
  void hold(EventPtr event) { items_.push_back({nullptr, std::move(event)}); }

  /// The next item, unless it is a frame that has been held for less than `lookahead`.
  [[nodiscard]] std::optional<Item> release(double lookahead);
  [[nodiscard]] bool empty() const { return items_.empty(); }

 private:
  void check_memory(const GstVideoInfo& info, double interval, double lookahead) const;

  std::deque<Item> items_;
  std::size_t frames_ = 0;
  PoolPtr pool_;
  double last_time_ = 0;
  double elapsed_ = 0;
};

/// The longest that a frame is held: it leaves when the first frame arrives that is `lookahead` younger.
[[nodiscard]] double longest_delay(double lookahead, double interval);

}  // namespace rpca::gst
