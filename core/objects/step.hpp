#pragma once

#include <cmath>

#include "detect/patch.hpp"

namespace rpca {

/// The side of a square of the same area.
[[nodiscard]] inline float side_of(const Blob& blob) { return std::sqrt(static_cast<float>(blob.area)); }

/// Whether the areas are as alike as those of one object in two frames.
[[nodiscard]] bool is_steady(const Blob& a, const Blob& b);

/// How far a blob has moved, leaving out what growth, a merge or a split does to its middle.
[[nodiscard]] cv::Point2f step_between(const Blob& last, const Blob& blob, cv::Size frame);

}  // namespace rpca
