#pragma once

#include <opencv2/core/mat.hpp>

#include "rpca/frame.hpp"

namespace rpca {

/// One plane of a frame of unsubsampled bytes, sharing its pixels. Like any cv::Mat, it cannot carry the const.
[[nodiscard]] inline cv::Mat1b plane_of(const Frame& frame, int plane = 0) {
  const ConstFrameView view = frame.view();
  return {frame.format().height, frame.format().width, const_cast<std::uint8_t*>(view.planes[plane]),
          static_cast<std::size_t>(view.strides[plane])};
}

[[nodiscard]] inline cv::Size size_of(const VideoFormat& format) { return {format.width, format.height}; }

}  // namespace rpca
