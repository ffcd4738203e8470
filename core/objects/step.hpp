#pragma once

#include <cmath>

#include "detect/patch.hpp"

namespace rpca {

[[nodiscard]] inline float length_of(cv::Point2f way) { return std::sqrt(way.dot(way)); }

/// The weight of what `seconds` have shown, in a mean that remembers for about `memory` seconds.
[[nodiscard]] inline float gain_of(float seconds, float memory) { return seconds / (seconds + memory); }

/// The side of a square of the same area.
[[nodiscard]] inline float side_of(const Blob& blob) { return std::sqrt(static_cast<float>(blob.area)); }

/// Whether the areas are as alike as those of one object in two frames.
[[nodiscard]] bool is_steady(const Blob& a, const Blob& b);

/// Whether a blob has grown so much at once that most of it must be something else.
[[nodiscard]] bool has_run_into_something(const Blob& last, const Blob& blob);

[[nodiscard]] inline bool touches_edge(cv::Rect box, cv::Size frame) {
  return box.x <= 0 || box.y <= 0 || box.br().x >= frame.width || box.br().y >= frame.height;
}

/// How far a blob has moved, leaving out what growth, a merge or a split does to its middle.
[[nodiscard]] cv::Point2f step_between(const Blob& last, const Blob& blob, cv::Size frame);

}  // namespace rpca
