#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/video.hpp"
#include "rpca/frame.hpp"
#include "video/gather.hpp"

namespace rpca {

using kernels::Coefficients;
using kernels::kMaxRank;
using kernels::Levels;

/// How far a frame's content lies to the right of and below its place in the model, in pixels.
struct Shift {
  int x = 0;
  int y = 0;

  explicit operator bool() const { return x != 0 || y != 0; }
  Shift operator-() const { return {-x, -y}; }
};

/// One plane as rows of elements, in which a short group (such as Y U Y V) repeats.
struct PlaneLayout {
  int rows = 0;
  int elements = 0;
  int shift_y = 0;
  int group_pixels = 1;
  std::vector<int> group_components;  ///< of each element of the group; -1 for a filler
  std::vector<int> group_offsets;     ///< its pixel within the group
  Gather from_pixels;                 ///< a row of the mask, for each element
  Gather from_cells;                  ///< a row of grid cells, for each element

  [[nodiscard]] int group_elements() const { return static_cast<int>(group_components.size()); }
  [[nodiscard]] int component(int element) const { return group_components[element % group_elements()]; }
  [[nodiscard]] int pixel(int element) const {
    return element / group_elements() * group_pixels + group_offsets[element % group_elements()];
  }
};

/// A video format in the terms of the kernels, and its place on the grid of square cells where masks are made.
class Layout {
 public:
  Layout(const VideoFormat& format, int cell);

  [[nodiscard]] const VideoFormat& format() const { return format_; }
  [[nodiscard]] int cell() const { return cell_; }
  /// The side, in cells, of the blocks in which light is measured.
  [[nodiscard]] int block() const { return block_; }
  /// How elements come down to bytes: by their bit depth, unless set otherwise.
  [[nodiscard]] Levels levels() const { return levels_; }
  void set_levels(Levels levels) { levels_ = levels; }
  [[nodiscard]] int plane_count() const { return static_cast<int>(planes_.size()); }
  [[nodiscard]] const PlaneLayout& plane(int index) const { return planes_[index]; }
  [[nodiscard]] int element_bytes() const { return format_.pixel->element_bytes(); }
  [[nodiscard]] int peak() const { return (1 << format_.pixel->bits) - 1; }
  [[nodiscard]] const kernels::ElementKernels& kernels() const { return kernels::video().elements(element_bytes()); }
  /// Of the longest row of any plane.
  [[nodiscard]] std::size_t row_bytes() const { return format_.plane_row_bytes(0) + 2; }

  /// The value of each component in the dark. Light scales a component's distance from it.
  [[nodiscard]] std::array<int, 3> centre() const;
  /// A row of the plane in one colour.
  [[nodiscard]] std::vector<std::uint8_t> solid_row(int plane, const std::array<int, 3>& colour) const;
  /// Brightness above black, in 8-bit levels.
  [[nodiscard]] float brightness(ConstFrameView frame, int x, int y) const;

  /// Copies a frame, moved by `shift`. Edge pixels fill the gap.
  void move(ConstFrameView from, Shift shift, FrameView to) const;

 private:
  VideoFormat format_;
  int cell_;
  int block_;
  Levels levels_;
  std::vector<PlaneLayout> planes_;
};

/// A video at its two sizes. The grid is the frame averaged over cells, as 8-bit Y444 or grey. It has much the same
/// size for any video, so masks behave and cost the same at any resolution.
struct Geometry {
  explicit Geometry(const VideoFormat& format);

  Layout full;
  Layout grid;
};

/// A frame at both sizes.
struct Pyramid {
  Frame full;
  Frame grid;
};

}  // namespace rpca
