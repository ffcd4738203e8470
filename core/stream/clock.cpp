#include "stream/clock.hpp"

#include <algorithm>
#include <cmath>

namespace rpca {

void Clock::advance(double timestamp) {
  constexpr double kLongestStall = 1;
  const double gap = timestamp - last_timestamp_;
  last_timestamp_ = timestamp;
  double step = frame_time_;
  if (gap > 0 && std::isfinite(gap)) {
    // One long gap is a hole in the recording; two in a row are a slow camera.
    const bool hole = gap > kLongestStall && gap > 4 * last_gap_;
    if (!hole || holes_ == Holes::kKeep) step = gap;
    frame_time_ = std::min(gap, last_gap_);
    last_gap_ = gap;
  }
  if (started_) now_ += step;
  started_ = true;
}

}  // namespace rpca
