#include "stream/window.hpp"

#include <algorithm>
#include <cmath>

namespace rpca {

bool Window::has_gap(double time, double distance) const {
  // Timestamps are rounded; without the margin, a frame that falls on the due time would be taken or not by chance.
  return std::ranges::none_of(samples_, [&](const Sample& s) { return std::abs(s.time - time) < 0.98 * distance; });
}

Sample& Window::add(const Geometry& geometry, double time) {
  Sample sample{.time = time, .picture = {}};
  if (size() < capacity_) {
    sample.picture = Picture{geometry};
  } else {
    int spare = 0;
    if (time - samples_.front().time < history_ && size() > 2) {
      const auto hole_without = [&](int i) { return samples_[i + 1].time - samples_[i - 1].time; };
      spare = 1;
      for (int i = 2; i + 1 < size(); ++i) {
        if (hole_without(i) < hole_without(spare)) spare = i;
      }
    }
    sample.picture = std::move(samples_[spare].picture);
    samples_.erase(samples_.begin() + spare);
  }
  return *samples_.insert(std::ranges::upper_bound(samples_, time, {}, &Sample::time), std::move(sample));
}

}  // namespace rpca
