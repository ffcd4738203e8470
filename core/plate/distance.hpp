#pragma once

#include <opencv2/core/mat.hpp>

#include "image/bit_mask.hpp"
#include "rpca/frame.hpp"

namespace rpca {

/// For each cell of two grids, the sum of the absolute differences of its components, up to 255.
/// It is 255 in those that are `unseen`, which may have no size.
[[nodiscard]] cv::Mat1b cell_distance(const Frame& a, const Frame& b, const BitMask& unseen = {});

/// The same for grids of a camera that has moved, less what a small misplacement explains. Otherwise only what is flat,
/// such as a black coat, would seem to keep still.
[[nodiscard]] cv::Mat1b warped_distance(const Frame& a, const Frame& b, const BitMask& unseen);

/// The mean of each cell and its eight neighbours.
[[nodiscard]] cv::Mat1b pooled(const cv::Mat1b& cells);

}  // namespace rpca
