#pragma once

#include <opencv2/core/mat.hpp>

#include "kernels/detect.hpp"
#include "rpca/frame.hpp"

namespace rpca {

[[nodiscard]] inline cv::Size size_of(const VideoFormat& format) { return {format.width, format.height}; }

/// The size in squares of `side`, the last of which may be cut off.
[[nodiscard]] inline cv::Size squares_of(cv::Size size, int side) {
  return {(size.width + side - 1) / side, (size.height + side - 1) / side};
}

[[nodiscard]] inline cv::Rect square_at(int x, int y, int side, cv::Size size) {
  return cv::Rect{x * side, y * side, side, side} & cv::Rect{{}, size};
}

/// One plane of a frame of unsubsampled bytes, sharing its pixels. Like any cv::Mat, it cannot carry the const.
[[nodiscard]] cv::Mat1b plane_of(const Frame& frame, int plane = 0);

/// Y, U and V of a row of the grid. Grey has rows of 128 for the last two.
[[nodiscard]] kernels::Components components_of(const Frame& grid, int y);

/// Zeros, with rows that reach to a multiple of 64.
[[nodiscard]] cv::Mat1b padded_plane(cv::Size size);

/// Rows y - 1 to y + 1 of a plane that is `height` high. Edge rows repeat.
[[nodiscard]] inline kernels::ThreeRows rows_around(const FrameView& view, int plane, int y, int height) {
  return {view.row(plane, std::max(y - 1, 0)), view.row(plane, y), view.row(plane, std::min(y + 1, height - 1))};
}

/// The value of black in the grid's luma.
[[nodiscard]] inline int black_of(const VideoFormat& grid) { return grid.full_range ? 0 : 16; }

/// The means of squares whose `side` is a power of two. Edge cells repeat. Unlike cv::resize, it stays on this thread.
void shrink(const cv::Mat1b& plane, int side, cv::Mat1b& small);

}  // namespace rpca
