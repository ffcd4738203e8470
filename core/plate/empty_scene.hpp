#pragma once

#include <span>

#include "plate/survey.hpp"

namespace rpca {

struct EmptyScene {
  Pyramid picture;
  bool mostly_hidden = false;  ///< most shots show so little of it that they cannot tell its light or its noise
};

/// A first picture of the empty scene. It is the median of the shots, except where something else fits its surroundings
/// better or was more surely seen to keep still. So the scene wins even where it is covered most of the time.
[[nodiscard]] EmptyScene find_empty_scene(const Geometry& geometry, std::span<const Shot> shots,
                                          const Glimpses& glimpses);

}  // namespace rpca
