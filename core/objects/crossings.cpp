#include "objects/crossings.hpp"

#include <algorithm>
#include <cmath>

namespace rpca {
namespace {

/// How far a change of outline, such as a swinging arm or a lost limb, moves a centroid across the line.
double jitter_across(const Site::Line& line, const Track& track) {
  constexpr double kPixels = 2;
  constexpr double kShareOfBox = 0.25;
  return kPixels + kShareOfBox * (std::abs(line.normal.x) * track.width + std::abs(line.normal.y) * track.height);
}

/// For two points on different sides.
bool passes_between_ends(const Site::Line& line, Point from, Point to) {
  const auto side_of = [&](Point end) {
    return (to.x - from.x) * (end.y - from.y) - (to.y - from.y) * (end.x - from.x);
  };
  return side_of(line.from) * side_of(line.to) <= 0;
}

Crossing crossing_to(Point place, const Site::Line& line, double time) {
  const double sign = line.distance(place) < 0 ? -1 : 1;
  return {line.name, direction_of({sign * line.normal.x, sign * line.normal.y}), time};
}

}  // namespace

std::vector<Crossing> CrossingFinder::follow(const Track& track, double time, const Site& site) {
  const std::span<const Site::Line> lines = site.lines();
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if ((lines[i].distance(last_) < 0) == (lines[i].distance(track.centroid) < 0)) continue;
    const bool goes_back = std::erase_if(unsettled_, [i](const Unsettled& step) { return step.line == i; }) > 0;
    if (!goes_back) unsettled_.push_back({i, time, passes_between_ends(lines[i], last_, track.centroid)});
  }
  last_ = track.centroid;

  std::vector<Crossing> crossings;
  std::erase_if(unsettled_, [&](const Unsettled& step) {
    const Site::Line& line = lines[step.line];
    if (std::abs(line.distance(last_)) <= jitter_across(line, track)) return false;
    if (step.between_ends) crossings.push_back(crossing_to(last_, line, step.time));
    return true;
  });
  return crossings;
}

std::vector<Crossing> CrossingFinder::conclude(const Track& last, const Site& site) const {
  std::vector<Crossing> crossings;
  for (const Unsettled& step : unsettled_) {
    const Site::Line& line = site.lines()[step.line];
    const bool only_wavered = std::abs(line.distance(last_) - line.distance(last.origin)) <= jitter_across(line, last);
    if (step.between_ends && !only_wavered) crossings.push_back(crossing_to(last_, line, step.time));
  }
  return crossings;
}

}  // namespace rpca
