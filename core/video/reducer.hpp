#pragma once

#include <array>
#include <opencv2/core/types.hpp>

#include "video/layout.hpp"

namespace rpca {

/// Averages a frame of any pixel format over squares, as 8-bit YUV or grey.
class Reducer {
 public:
  /// The `side` of a square is 2 or 4.
  Reducer(const Layout& layout, int side);

  void operator()(ConstFrameView frame, FrameView out) const;
  /// For a part of a frame that is `squares` large and holds no cut-off ones. See Layout::part().
  void reduce_part(ConstFrameView part, cv::Size squares, FrameView out) const;

 private:
  void reduce(ConstFrameView frame, cv::Size pixels, FrameView out) const;
  void reduce_rows(ConstFrameView frame, cv::Size pixels, cv::Range band, int first_component, FrameView out) const;

  const Layout& layout_;
  int side_;
  /// Takes one component out of a plane's row: a power of two of values for each square. Not for RGB.
  std::array<Gather, 3> unpack_;
};

/// A copy of `frame` with its grid.
[[nodiscard]] Pyramid pyramid_of(const Geometry& geometry, ConstFrameView frame);

}  // namespace rpca
