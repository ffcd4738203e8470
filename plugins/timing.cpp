#include "plugins/timing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "plugins/debug.hpp"
#include "plugins/handles.hpp"

namespace rpca::gst {
namespace {

/// How long a live frame may wait in a branch's queue, beyond the pipeline's latency.
constexpr std::chrono::seconds kPatience{1};
/// A source that calls itself live but runs this many seconds ahead of the clock can be made to wait.
constexpr double kFarAhead = 0.5;

const char* remedy(Load load) {
  if (load == Load::kOverloaded) return "dropping frames";
  return load == Load::kBehind ? "putting off model updates" : "back to normal";
}

}  // namespace

GstClockTime to_clock_time(double seconds) {
  const double nanoseconds = std::round(seconds * GST_SECOND);
  return nanoseconds >= 0 && nanoseconds < 0x1p64 ? static_cast<GstClockTime>(nanoseconds) : GST_CLOCK_TIME_NONE;
}

void Timeline::set_segment(GstEvent* event) {
  gst_event_copy_segment(event, &segment_);
  if (segment_.format != GST_FORMAT_TIME) gst_segment_init(&segment_, GST_FORMAT_TIME);
}

std::optional<double> Timeline::seconds(GstClockTime timestamp) const {
  GstClockTime running = 0;
  const int sign = gst_segment_to_running_time_full(&segment_, GST_FORMAT_TIME, timestamp, &running);
  if (sign == 0) return std::nullopt;
  return sign * to_seconds(running) * std::abs(segment_.rate);
}

double Timeline::advance(const GstBuffer& frame, double interval) {
  const double now = seconds(frame.pts).value_or(next_);
  next_ = now + (GST_CLOCK_TIME_IS_VALID(frame.duration) && frame.duration > 0 ? to_seconds(frame.duration) : interval);
  return now;
}

Stamp Timeline::stamp(GstClockTime timestamp) const {
  return {timestamp, gst_segment_to_stream_time(&segment_, GST_FORMAT_TIME, timestamp),
          gst_segment_to_running_time(&segment_, GST_FORMAT_TIME, timestamp)};
}

Stamp Timeline::stamp_at(double seconds) const {
  const GstClockTime running = to_clock_time(seconds / std::abs(segment_.rate));
  GstClockTime timestamp = GST_CLOCK_TIME_NONE;
  if (gst_segment_position_from_running_time_full(&segment_, GST_FORMAT_TIME, running, &timestamp) != 1) {
    timestamp = GST_CLOCK_TIME_NONE;
  }
  return {timestamp, stamp(timestamp).stream_time, running};
}

bool Timing::answer_latency(GstQuery* query, GstClockTime delay, bool queued) {
  if (!gst_pad_peer_query(sink_, query)) return false;
  gboolean live = FALSE;
  GstClockTime min = 0;
  GstClockTime max = 0;
  gst_query_parse_latency(query, &live, &min, &max);
  upstream_latency_ = min;
  reported_delay_ = delay;
  // A live branch holds frames for as long as the pipeline's latency asks.
  gst_query_set_latency(query, live, min + delay,
                        queued || max == GST_CLOCK_TIME_NONE ? GST_CLOCK_TIME_NONE : max + delay);
  return true;
}

void Timing::note_latency(GstEvent* event) {
  GstClockTime latency = 0;
  gst_event_parse_latency(event, &latency);
  if (GST_CLOCK_TIME_IS_VALID(latency)) pipeline_latency_ = latency;
}

void Timing::announce(GstClockTime delay) {
  if (reported_delay_.exchange(delay) == delay) return;
  GST_INFO_OBJECT(element_, "lookahead adds a latency of %" GST_TIME_FORMAT, GST_TIME_ARGS(delay));
  gst_element_post_message(element_, gst_message_new_latency(GST_OBJECT(element_)));
}

bool Timing::probe() {
  const QueryPtr query{gst_query_new_latency()};
  gboolean live = FALSE;
  GstClockTime min = 0;
  if (gst_pad_peer_query(sink_, query.get())) gst_query_parse_latency(query.get(), &live, &min, nullptr);
  upstream_latency_ = min;
  live_ = live;
  restart();
  return live_;
}

Load Timing::arrive(GstClockTime running_time) {
  paced_ = false;
  if (!live_) return Load::kOnTime;
  const GstClockTime clock_time = gst_element_get_current_running_time(element_);
  if (!GST_CLOCK_TIME_IS_VALID(clock_time)) return Load::kOnTime;
  const double now = to_seconds(clock_time);
  paced_ = !GST_CLOCK_TIME_IS_VALID(running_time) || to_seconds(running_time) < now + kFarAhead;
  if (!GST_CLOCK_TIME_IS_VALID(running_time)) return Load::kOnTime;
  // A sink in this thread holds each frame until the pipeline's latency has passed, and the next one with it.
  const double allowed =
      std::max(to_seconds(upstream_latency_), to_seconds(pipeline_latency_) - to_seconds(reported_delay_));
  const Load load = backlog_.judge(now, to_seconds(running_time) + allowed,
                                   std::chrono::duration<double>{WallClock::now() - left_}.count());
  if (std::exchange(load_, load) != load) {
    GST_INFO_OBJECT(element_, "%.3f s behind the clock: %s", backlog(), remedy(load));
  }
  return load;
}

std::optional<WallClock::time_point> Timing::deadline() const {
  if (!paced_) return std::nullopt;
  const GstClockTime before_us = upstream_latency_ + reported_delay_;
  return WallClock::now() + kPatience +
         std::chrono::nanoseconds{std::max(pipeline_latency_.load(), before_us) - before_us};
}

}  // namespace rpca::gst
