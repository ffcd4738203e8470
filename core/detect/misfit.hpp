#pragma once

#include <opencv2/core/mat.hpp>

namespace rpca {

/// How badly two pictures of one size agree, on every `row_step`th row. It compares slopes rather than levels, which
/// light barely moves, and caps each term, so that objects count little. It reads two elements past the right and the
/// lower edge.
[[nodiscard]] float slope_misfit(const cv::Mat1b& a, const cv::Mat1b& b, int row_step);

/// Whether `moved` fits the `reference` better than `unmoved` does in many tiles far apart, and worse in few. A
/// camera's motion moves everything. A large object, or one that a shift pushes out of sight, improves only its own
/// part.
[[nodiscard]] bool helps_all_over(const cv::Mat1b& moved, const cv::Mat1b& unmoved, const cv::Mat1b& reference,
                                  int row_step);

}  // namespace rpca
