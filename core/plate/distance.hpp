#pragma once

#include <opencv2/core/mat.hpp>

#include "rpca/frame.hpp"

namespace rpca {

/// For each cell of two grids, the sum of the absolute differences of its components, up to 255.
[[nodiscard]] cv::Mat1b cell_distance(const Frame& a, const Frame& b);

/// The mean of each cell and its eight neighbours.
[[nodiscard]] cv::Mat1b pooled(const cv::Mat1b& cells);

}  // namespace rpca
