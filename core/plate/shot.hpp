#pragma once

#include <opencv2/core/mat.hpp>

#include "image/bit_mask.hpp"
#include "video/layout.hpp"

namespace rpca {

/// A raw frame, objects and all.
struct Shot {
  double time = 0;
  Pyramid picture;
  cv::Mat1b motion;   ///< the most in each cell, against the frames next to it; empty if there were none
  int followers = 0;  ///< how many later frames it was compared with
  BitMask unseen{};   ///< the cells that the camera had turned away from; without a size if there are none
};

}  // namespace rpca
