#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "rpca/motion.hpp"

namespace rpca {

/// The way that an object went, in points that are about evenly far apart along it, however long it gets.
class Path {
 public:
  explicit Path(const PathPoint& first) : kept_{first}, last_{first} {}

  void extend(const PathPoint& point) {
    travel_ += distance(last_.place, point.place);
    last_ = point;
    if (travel_ < spacing_) return;
    travel_ = 0;
    kept_.push_back(point);
    if (kept_.size() == MotionEvent::kMostPathPoints) thin();
  }

  /// As extend(), but the step counts as no travel.
  void stay(const PathPoint& point) { last_ = point; }

  [[nodiscard]] std::vector<PathPoint> points() const {
    std::vector<PathPoint> points = kept_;
    if (last_ != kept_.back()) points.push_back(last_);
    return points;
  }

 private:
  void thin() {
    double length = 0;
    for (std::size_t i = 1; i < kept_.size(); ++i) length += distance(kept_[i - 1].place, kept_[i].place);
    for (std::size_t i = 0; 2 * i < kept_.size(); ++i) kept_[i] = kept_[2 * i];
    kept_.resize((kept_.size() + 1) / 2);
    // A fast object goes further in one frame than the spacing asks.
    spacing_ = std::max(2 * spacing_, length / static_cast<double>(kept_.size()));
  }

  static double distance(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

  std::vector<PathPoint> kept_;
  PathPoint last_;
  double spacing_ = 2;  // pixels
  double travel_ = 0;   // since the last point that was kept
};

}  // namespace rpca
