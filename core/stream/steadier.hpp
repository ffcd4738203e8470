#pragma once

#include <opencv2/core/mat.hpp>

#include "stream/layout.hpp"

namespace rpca {

/// Finds how far camera shake has moved a frame against its background.
class Steadier {
 public:
  /// Takes the luma of the grid, and gives pixels of the frame. No shift unless one fits clearly better than none.
  Shift find(const cv::Mat1b& frame, const cv::Mat1b& background, int cell);

 private:
  cv::Mat1b small_frame_;
  cv::Mat1b small_background_;
};

}  // namespace rpca
