#pragma once

#include <gst/gst.h>

#include <atomic>
#include <chrono>
#include <optional>

#include "plugins/backlog.hpp"

namespace rpca::gst {

using WallClock = std::chrono::steady_clock;

[[nodiscard]] inline double to_seconds(GstClockTime time) { return static_cast<double>(time) / GST_SECOND; }
[[nodiscard]] GstClockTime to_clock_time(double seconds);

/// Where a frame lies in its segment.
struct Stamp {
  GstClockTime timestamp;
  GstClockTime stream_time;
  GstClockTime running_time;
};

/// A segment, and the seconds that the session counts within it. These rise through reverse play and across segments
/// as running time does, but at the pace of the footage whatever the playback rate.
class Timeline {
 public:
  Timeline() { gst_segment_init(&segment_, GST_FORMAT_TIME); }

  /// Timestamps under a segment in bytes are taken as they are.
  void set_segment(GstEvent* event);

  /// A frame without a timestamp is taken to follow the one before by its duration, or else by `interval`.
  double advance(const GstBuffer& frame, double interval);

  [[nodiscard]] std::optional<double> seconds(GstClockTime timestamp) const;
  [[nodiscard]] Stamp stamp(GstClockTime timestamp) const;
  [[nodiscard]] Stamp stamp_at(double seconds) const;

 private:
  GstSegment segment_{};
  double next_ = 0;
};

/// The element's standing in a live pipeline: the latency that it adds, and how late it runs.
class Timing {
 public:
  Timing(GstElement* element, GstPad* sink) : element_{element}, sink_{sink} {}

  // From any thread.
  bool answer_latency(GstQuery* query, GstClockTime delay, bool queued);
  void note_latency(GstEvent* event);

  // From the streaming thread.
  /// Has the pipeline ask again, unless `delay` is what it was last told.
  void announce(GstClockTime delay);
  /// Asks upstream whether it is live.
  bool probe();
  Load arrive(GstClockTime running_time);
  void leave() { left_ = WallClock::now(); }
  void restart() { backlog_ = {}; }
  [[nodiscard]] double backlog() const { return backlog_.seconds(); }
  /// When a slow branch should give up on what is made now. None for frames that can wait, as a file's can.
  [[nodiscard]] std::optional<WallClock::time_point> deadline() const;

 private:
  GstElement* element_;
  GstPad* sink_;
  std::atomic<GstClockTime> upstream_latency_ = 0;
  std::atomic<GstClockTime> reported_delay_ = 0;
  std::atomic<GstClockTime> pipeline_latency_ = 0;

  bool live_ = false;
  bool paced_ = false;  ///< whether the last frame came at the pace of the clock
  Backlog backlog_;
  Load load_ = Load::kOnTime;
  WallClock::time_point left_;
};

}  // namespace rpca::gst
