#pragma once

#include <string>
#include <vector>

#include "rpca/engine.hpp"
#include "rpca/site.hpp"

namespace rpca {

struct Crossing {
  std::string line;
  Direction direction = Direction::kLeft;
  double time = 0;
};

/// Finds where one track's centroid crosses lines. Between two sightings it is taken to go straight.
///
/// A centroid jitters, so a crossing counts only once it is well past the line, and one that is undone before that
/// leaves no trace.
class CrossingFinder {
 public:
  explicit CrossingFinder(Point origin) : last_{origin} {}

  /// Those that this sighting makes certain.
  [[nodiscard]] std::vector<Crossing> follow(const Track& track, double time, const Site& site);
  /// Those that the track ended just past, as one does at a line near the frame's edge.
  [[nodiscard]] std::vector<Crossing> conclude(const Track& last, const Site& site) const;
  /// The site has other lines now.
  void forget_lines() { unsettled_.clear(); }

 private:
  /// The centroid has changed sides, and is still near the line.
  struct Unsettled {
    std::size_t line = 0;
    double time = 0;
    bool between_ends = false;
  };

  Point last_;
  std::vector<Unsettled> unsettled_;
};

}  // namespace rpca
