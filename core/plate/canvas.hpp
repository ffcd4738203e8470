#pragma once

#include <optional>
#include <span>

#include "video/homography.hpp"

namespace rpca {

/// A panorama has at most this many times the pixels of a frame.
inline constexpr int kMostFramesInPanorama = 8;

/// The flat picture that a panorama is drawn on.
struct Canvas {
  cv::Size size;
  Homography from_scene;  ///< takes the place that a pose gives to the canvas
  bool is_cut = false;    ///< whether the limits of size or stretch left some of the view out
};

/// The largest rectangle that frames of `size` with these `poses` show all over, as the middle one of them would see
/// it. Nothing if that is hardly more than a frame. All is in pixels.
[[nodiscard]] std::optional<Canvas> choose_canvas(std::span<const Homography> poses, cv::Size size);

/// Whether a frame of `size` can be drawn through `map` without being stretched out of shape.
[[nodiscard]] bool stays_in_shape(const Homography& map, cv::Size size);

}  // namespace rpca
