#pragma once

#include <optional>

#include "detect/observation.hpp"

namespace rpca {

/// Notices from the picture alone that a decoder has lost data: much of it turns into blocks at once, or into the grey
/// that stands in for a missing frame. That lasts until the next key frame.
class DamageWatch {
 public:
  /// `cell` is the side of the grid's cells in pixels.
  explicit DamageWatch(int cell) : cell_{cell} {}

  /// Call it for every frame.
  bool is_damaged(const Observation& seen, double now);

 private:
  struct Spell {
    double start = 0;
    double last_loss = 0;
    float coverage_before = 0;
  };

  int cell_;
  std::optional<Spell> spell_;
  float last_coverage_ = 0;
  bool was_grey_ = false;
};

}  // namespace rpca
