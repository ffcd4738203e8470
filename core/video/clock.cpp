#include "video/clock.hpp"

#include <algorithm>
#include <cmath>

namespace rpca {

void Clock::advance(double timestamp) {
  const double gap = timestamp - last_timestamp_;
  last_timestamp_ = timestamp;
  double step = frame_time_;
  if (gap > 0 && std::isfinite(gap)) {
    if (!is_hole(gap, last_gap_) || holes_ == Holes::kKeep) step = gap;
    frame_time_ = std::min(gap, last_gap_);
    last_gap_ = gap;
  }
  if (started_) now_ += step;
  started_ = true;
}

}  // namespace rpca
