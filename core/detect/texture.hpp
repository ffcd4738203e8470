#pragma once

#include <vector>

#include "detect/patch.hpp"

namespace rpca {

/// Sums of products of a region's slopes in the frame and in its background, the latter lit as brightly as the frame.
struct Texture {
  int samples = 0;
  float shown = 0;
  float known = 0;
  float shared = 0;

  /// Whether the background has enough texture there to judge by.
  [[nodiscard]] bool is_telling() const;
  /// Whether the frame shows at least this share of that texture, whatever else it shows.
  [[nodiscard]] bool shows_through(float share) const { return shared > share * known; }
  /// Whether the two have at least this squared correlation.
  [[nodiscard]] bool correlates(float least) const { return shared > 0 && shared * shared > least * shown * known; }
};

/// For each region, from some of its quads that are also in `inside`, which must not reach the edge of an object.
[[nodiscard]] std::vector<Texture> compare_textures(const Regions& regions, const Patch& patch, const BitMask& inside);

}  // namespace rpca
