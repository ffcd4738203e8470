#pragma once

#include <opencv2/core/mat.hpp>

#include "image/bit_mask.hpp"
#include "rpca/frame.hpp"
#include "video/homography.hpp"

namespace rpca {

enum class Interpolation : std::uint8_t { kLinear, kCubic };

/// Draws a frame of any pixel format as another camera would see it. Beyond its edges, nearby pixels repeat.
/// The two may be rolled against each other by up to about 30 degrees; rows that run backwards come out as zeros.
class Warper {
 public:
  /// Fills `area` of `to`, which has the pixel format of `from`. `map` takes places of `to` to those of `from`.
  /// Subsampled colour is always linear.
  void warp(const VideoFormat& format, ConstFrameView from, const Homography& map, cv::Rect area, FrameView to,
            Interpolation interpolation);

 private:
  cv::Mat1b unpacked_;
};

/// A mask of `size` whose cells are set where `map` takes them onto set ones of `from`.
[[nodiscard]] BitMask warp_mask(const BitMask& from, const Homography& map, cv::Size size);

/// The cells of a grid whose centres lie in a picture that `map` takes into that grid, by `margin` cells or more.
/// A negative margin takes in cells beside the picture.
[[nodiscard]] BitMask cells_under(cv::Rect2d picture, const Homography& map, cv::Size grid, double margin);

}  // namespace rpca
