#pragma once

#include <vector>

#include "learn/lore.hpp"
#include "video/warper.hpp"

namespace rpca {

/// The background of one part of a scene.
struct Ground {
  Frame picture;
  Lore lore;
  BitMask unknown;      ///< the cells that the camera has never shown
  Homography to_scene;  ///< from its pixels to those of the scene's first frame
};

/// The ground that a moving camera has seen and left.
class Atlas {
 public:
  /// Past this many, the oldest is forgotten.
  static constexpr std::size_t kMostGrounds = 12;

  void remember(Ground ground, int cell);
  /// All that is known of the part that `to_scene` takes a picture of that geometry to. Something must be remembered.
  [[nodiscard]] Ground recall(const Geometry& geometry, const Homography& to_scene) const;
  void clear() { grounds_.clear(); }

 private:
  [[nodiscard]] bool is_needless(const Ground& ground, int cell) const;

  std::vector<Ground> grounds_;  // oldest first
};

}  // namespace rpca
