#pragma once

#include <span>
#include <vector>

#include "video/homography.hpp"

namespace rpca {

/// One thing, in two pictures.
struct Sighting {
  cv::Point2d from;
  cv::Point2d to;
};

struct CameraFit {
  Homography map;
  std::vector<Sighting> agreeing;
};

/// The small motion of a camera that most of the sightings agree on, to within `tolerance`.
/// It only shifts, turns and zooms unless they are many and spread well enough over the `view` to tell more.
[[nodiscard]] CameraFit fit_camera(std::span<const Sighting> sightings, cv::Rect2d view, double tolerance);

}  // namespace rpca
