#pragma once

#include <array>

#include "video/layout.hpp"

namespace rpca {

/// Averages a frame of any pixel format over the cells of the grid.
class Reducer {
 public:
  explicit Reducer(const Geometry& geometry);

  void operator()(ConstFrameView frame, FrameView grid) const;
  /// A copy of `frame` with its grid.
  [[nodiscard]] Pyramid pyramid_of(ConstFrameView frame) const;

 private:
  void reduce_rows(ConstFrameView frame, int first, int end, FrameView grid) const;

  const Geometry& geometry_;
  /// Takes one component out of a plane's row: a power of two of values for each cell.
  std::array<Gather, 3> unpack_;
};

}  // namespace rpca
