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

/// Shares the pixels of a GRAY8 frame.
[[nodiscard]] cv::Mat1b as_mat(const Frame& grey);

/// Adds Gaussian noise of standard deviation `level` to luma and half of that to chroma.
void add_sensor_noise(Planes& planes, double level, cv::RNG& random);

}  // namespace rpca::test
