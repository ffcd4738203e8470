#include "model/window.hpp"

#include <algorithm>
#include <cmath>

namespace rpca {
namespace {

// Of two or more samples in order of time, the one (never the first) whose loss leaves the smallest hole, given that
// another is coming at `next_time`.
std::vector<Sample>::iterator most_crowded(std::vector<Sample>& samples, double next_time) {
  const auto hole_without = [&](auto sample) {
    return (sample + 1 == samples.end() ? std::max(next_time, sample->time) : sample[1].time) - sample[-1].time;
  };
  auto spare = samples.begin() + 1;
  for (auto sample = spare; sample != samples.end(); ++sample) {
    if (hole_without(sample) < hole_without(spare)) spare = sample;
  }
  return spare;
}

}  // namespace

bool Window::has_gap(double time, double distance) const {
  // Timestamps are rounded; without the margin, a frame that falls on the due time would be taken or not by chance.
  return std::ranges::none_of(samples_, [&](const Sample& s) { return std::abs(s.time - time) < 0.98 * distance; });
}

Sample& Window::add(const Geometry& geometry, double time) {
  Sample sample{.time = time, .picture = {}};
  if (size() < capacity_) {
    sample.picture = {Frame{geometry.full.format()}, Frame{geometry.grid.format()}};
  } else {
    const bool too_old = time - samples_.front().time >= history_ || size() == 2;
    const auto spare = too_old ? samples_.begin() : most_crowded(samples_, time);
    sample.picture = std::move(spare->picture);
    samples_.erase(spare);
  }
  return *samples_.insert(std::ranges::upper_bound(samples_, time, {}, &Sample::time), std::move(sample));
}

}  // namespace rpca
