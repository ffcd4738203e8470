#pragma once

#include <array>
#include <cstdint>
#include <opencv2/core/types.hpp>
#include <span>
#include <vector>

#include "kernels/video.hpp"
#include "rpca/frame.hpp"
#include "video/gather.hpp"

namespace rpca {

using kernels::Coefficients;
using kernels::kMaxRank;
using kernels::Levels;

/// In pixels. The mean of a larger cell would not show the smallest objects.
inline constexpr int kLargestCell = 4;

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
  int group_shift = 0;                ///< log2 of the pixels in a group
  std::vector<int> group_components;  ///< of each element of the group; -1 for a filler
  std::vector<int> group_offsets;     ///< its pixel within the group
  Gather from_cells;                  ///< a row of grid cells, for each element

  [[nodiscard]] int group_pixels() const { return 1 << group_shift; }
  [[nodiscard]] int group_elements() const { return static_cast<int>(group_components.size()); }
  [[nodiscard]] int component(int element) const { return group_components[element % group_elements()]; }
  [[nodiscard]] int pixel(int element) const {
    return element / group_elements() * group_pixels() + group_offsets[element % group_elements()];
  }
  /// Of the groups that hold the first `pixels` of a row.
  [[nodiscard]] int elements_in(int pixels) const {
    return ((pixels + group_pixels() - 1) >> group_shift) * group_elements();
  }
  /// Calls visit(element, count) for the elements that belong to pixels first..end.
  template <class Visit>
  void for_elements_of(int first, int end, const Visit& visit) const {
    const auto cut_group = [&](int at) {
      const int group = at >> group_shift;
      for (int i = 0; i < group_elements(); ++i) {
        const int own = (group << group_shift) + group_offsets[i];
        if (own >= first && own < end) visit(group * group_elements() + i, 1);
      }
    };
    const int whole_end = (end >> group_shift) * group_elements();
    if (whole_end > elements_in(first)) visit(elements_in(first), whole_end - elements_in(first));
    if ((first & (group_pixels() - 1)) != 0) cut_group(first);
    if ((end & (group_pixels() - 1)) != 0) cut_group(end - 1);
  }
};

/// A video format in the terms of the kernels, and its place on the grid of square cells where masks are made.
class Layout {
 public:
  Layout(const VideoFormat& format, int cell);

  [[nodiscard]] const VideoFormat& format() const { return format_; }
  [[nodiscard]] int cell() const { return cell_; }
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
  [[nodiscard]] std::vector<float> brightness(ConstFrameView frame, std::span<const cv::Point> pixels) const;

  /// The part of a frame that starts at `corner`, whose coordinates are even.
  [[nodiscard]] ConstFrameView part(ConstFrameView frame, cv::Point corner) const;
  /// Copies a frame, moved by `shift`. Edge pixels fill the gap.
  void move(ConstFrameView from, Shift shift, FrameView to) const;

 private:
  VideoFormat format_;
  int cell_;
  Levels levels_;
  std::vector<PlaneLayout> planes_;
};

/// A video at its two sizes. The grid is the frame averaged over cells, as 8-bit Y444 or grey.
struct Geometry {
  explicit Geometry(const VideoFormat& format);
  Geometry(const VideoFormat& format, int cell);

  Layout full;
  Layout grid;
};

/// A frame at both sizes.
struct Pyramid {
  Frame full;
  Frame grid;
};

}  // namespace rpca
