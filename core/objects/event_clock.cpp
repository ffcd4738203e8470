#include "objects/event_clock.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "video/clock.hpp"

namespace rpca {

void EventClock::advance(double time) {
  constexpr std::size_t kRemembered = 1024;
  if (recent_.empty()) {
    recent_.push_back({std::isfinite(time) ? time : 0, 0});
    return;
  }
  const double usual = last_step_.value_or(kAssumedFrameTime);
  if (!std::isfinite(time)) time = now().time + usual;
  const double step = time - now().time;
  if (step > 0) last_step_ = step;
  recent_.push_back({time, now().elapsed + (step <= 0 || is_hole(step, usual) ? usual : step)});
  if (recent_.size() > kRemembered) recent_.pop_front();
}

Instant EventClock::ago(double seconds) const {
  const double wanted = std::clamp(now().elapsed - seconds, 0.0, now().elapsed);
  const auto after = std::ranges::lower_bound(recent_, wanted, {}, &Instant::elapsed);
  if (after == recent_.begin()) return {after->time - (after->elapsed - wanted), wanted};
  const Instant before = *std::prev(after);
  return wanted - before.elapsed < after->elapsed - wanted ? before : *after;
}

}  // namespace rpca
