#pragma once

#include <vector>

#include "detect/observation.hpp"
#include "image/regions.hpp"

namespace rpca {

/// Sums of products of a region's slopes in the frame and in its background, the latter lit as brightly as the frame.
struct Texture {
  int samples = 0;
  float shown = 0;
  float known = 0;
  float shared = 0;

  /// Whether the background has enough texture there to judge by.
  [[nodiscard]] bool is_telling() const;
  /// Whether the frame shows that texture and little else.
  [[nodiscard]] bool is_the_same() const;
};

/// For each region, from some of its cells that are also in `inside`, which must not reach the edge of an object.
[[nodiscard]] std::vector<Texture> compare_textures(const Regions& regions, const Registration& view,
                                                    const Light& light, const BitMask& inside);

}  // namespace rpca
