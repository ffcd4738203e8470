#pragma once

#include <span>

#include "plate/survey.hpp"

namespace rpca {

/// A first picture of the empty scene. Each patch comes from the shot that most others agree with, where a shot's vote
/// counts for more the stiller it was around that patch. So the scene wins even where it is covered most of the time.
[[nodiscard]] Pyramid find_empty_scene(const Geometry& geometry, std::span<const Shot> shots);

}  // namespace rpca
