#pragma once

#include "detect/observation.hpp"

namespace rpca {

/// What stays true of each cell while the camera looks elsewhere.
struct Lore {
  explicit Lore(cv::Size cells) : noise{cells}, proof(cells, 0), held(cells, 0) {}

  Noise noise;
  cv::Mat1s proof;  ///< how long it has shown its background, in steps of kernels::kTimerScale a second
  cv::Mat1f held;   ///< the seconds for which it has been covered
};

}  // namespace rpca
