#pragma once

#include <array>
#include <opencv2/core.hpp>

#include "rpca/frame.hpp"

namespace rpca::test {

/// A picture apart from any pixel format: full-size float planes of BT.601 luma in 0..255 and chroma around zero.
using Planes = std::array<cv::Mat1f, 3>;

[[nodiscard]] Frame pack(const Planes& planes, const VideoFormat& format);
[[nodiscard]] Planes unpack(const Frame& frame);

[[nodiscard]] cv::Mat3b to_bgr(const Frame& frame);

/// Shares the first plane of an 8-bit frame: luma, or a channel for each byte of a packed pixel.
[[nodiscard]] cv::Mat as_mat(const VideoFormat& format, ConstFrameView pixels);
[[nodiscard]] inline cv::Mat as_mat(const Frame& frame) { return as_mat(frame.format(), frame.view()); }

/// A copy of an 8-bit grey or BGR picture.
[[nodiscard]] Frame to_frame(const cv::Mat& picture);

/// Adds Gaussian noise of standard deviation `level` to luma and half of that to chroma.
void add_sensor_noise(Planes& planes, double level, cv::RNG& random);

}  // namespace rpca::test
