#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

namespace rpca {

/// Draws a smooth field through scattered measurements. Where they are scarce it leans on the same field at half the
/// size, and so on up, so that a gap of any size is filled from what lies around it.
class SmoothField {
 public:
  /// The field leaves out the detail of this many of the finest sizes.
  explicit SmoothField(int halvings = 0) : halvings_{halvings} {}

  /// `sums` holds weight * value. Both are used up. `prior` stands in where nothing is measured at all.
  void fit(cv::Mat1f& sums, cv::Mat1f& weights, float prior, cv::Mat1f& field);

 private:
  struct Level {
    cv::Mat1f sums;
    cv::Mat1f weights;
    cv::Mat1f field;
  };

  int halvings_;
  std::vector<Level> levels_;
};

}  // namespace rpca
