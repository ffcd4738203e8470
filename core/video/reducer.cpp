#include "video/reducer.hpp"

#include <algorithm>
#include <cstring>

#include "image/grid.hpp"
#include "parallel/tasks.hpp"

namespace rpca {
namespace {

// All three colours in one pass, which is several times as fast as gathering each.
void convert_rgb(const PixelFormat& pixel, std::uint8_t* row, int pixels, int side,
                 const std::array<std::uint8_t*, 3>& out) {
  const auto& [red, green, blue] = pixel.components;
  const int squares = (pixels + side - 1) / side;
  for (int x = pixels; x < squares * side; ++x) std::copy_n(row + (x - 1) * red.step, red.step, row + x * red.step);
  kernels::video().rgb_to_yuv({row + green.offset - 1, blue.offset < red.offset, red.step, side}, squares, out);
}

}  // namespace

Reducer::Reducer(const Layout& layout, int side) : layout_{layout}, side_{side} {
  const VideoFormat& format = layout.format();
  if (format.pixel->model == ColourModel::kRgb) return;
  for (int c = 0; c < format.pixel->component_count(); ++c) {
    const Component& component = format.pixel->components[c];
    const int last = (format.width - 1) >> component.shift_x;
    unpack_[c] = Gather{squares_of(size_of(format), side).width * (side >> component.shift_x),
                        [&](int i) { return component.offset + std::min(i, last) * component.step; }};
  }
}

void Reducer::operator()(ConstFrameView frame, FrameView out) const { reduce(frame, size_of(layout_.format()), out); }

void Reducer::reduce_part(ConstFrameView part, cv::Size squares, FrameView out) const {
  reduce(part, squares * side_, out);
}

void Reducer::reduce(ConstFrameView frame, cv::Size pixels, FrameView out) const {
  const PixelFormat& pixel = *layout_.format().pixel;
  const cv::Size squares = squares_of(pixels, side_);
  // Planes that hold one component as bytes, in whole squares, need no unpacking.
  const auto is_plain = [&](int c) {
    const Component& component = pixel.components[c];
    return pixel.bits == 8 && component.step == 1 && component.shift_x == component.shift_y &&
           pixels.width % side_ == 0;
  };
  const int plain = !is_plain(0) ? 0 : pixel.component_count() > 1 && is_plain(1) ? pixel.component_count() : 1;
  for_each_band(squares.height, 2 * side_ * pixels.width * layout_.element_bytes(), [&](int first, int end) {
    const int whole_end = std::min(end, pixels.height / side_);
    for (int c = 0; c < plain; ++c) {
      const int plane = pixel.components[c].plane;
      const int side = side_ >> pixel.components[c].shift_y;
      kernels::video().shrink(
          {frame.row(plane, first * side), frame.strides[plane], side, out.row(c, first), out.strides[c]},
          squares.width, whole_end - first);
    }
    if (plain < pixel.component_count()) reduce_rows(frame, pixels, {first, whole_end}, plain, out);
    if (whole_end < end) reduce_rows(frame, pixels, {whole_end, end}, 0, out);
  });
}

void Reducer::reduce_rows(ConstFrameView frame, cv::Size pixels, cv::Range band, int first_component,
                          FrameView out) const {
  const PixelFormat& pixel = *layout_.format().pixel;
  const kernels::VideoKernels& video = kernels::video();
  const auto average = layout_.kernels().average;
  const int width = squares_of(pixels, side_).width;
  std::vector<std::uint8_t> mean = scratch_row(layout_.plane(0).elements_in(pixels.width + 1));
  std::vector<std::uint8_t> work = scratch_row(pixels.width);
  std::array<const void*, kLargestCell> rows{};
  for (int y = band.start; y < band.end; ++y) {
    for (int c = first_component; c < pixel.component_count(); ++c) {
      const Component& component = pixel.components[c];
      const PlaneLayout& plane = layout_.plane(component.plane);
      if (c == 0 || component.plane != pixel.components[c - 1].plane) {
        const std::span some{rows.data(), static_cast<std::size_t>(side_ >> plane.shift_y)};
        int row = y * side_ >> plane.shift_y;
        for (const void*& start : some) start = frame.row(component.plane, std::min(row++, plane.rows - 1));
        for (int next = row; y + 1 < band.end && next < std::min<int>(row + std::ssize(some), plane.rows); ++next) {
          prefetch_row(frame.row(component.plane, next), plane.elements_in(pixels.width) * layout_.element_bytes());
        }
        average(some, layout_.levels(), plane.elements_in(pixels.width), mean.data());
      }
      if (pixel.model == ColourModel::kRgb) {
        convert_rgb(pixel, mean.data(), pixels.width, side_, {out.row(0, y), out.row(1, y), out.row(2, y)});
        break;
      }
      const int in_square = side_ >> component.shift_x;
      const std::uint8_t* values = unpack_[c](mean.data(), width * in_square, work.data());
      for (int left = in_square / 2; left > 0; left /= 2) {
        video.halve(values, width * left, work.data());
        values = work.data();
      }
      std::memcpy(out.row(c, y), values, width);
    }
  }
}

Pyramid pyramid_of(const Geometry& geometry, ConstFrameView frame) {
  Pyramid picture{Frame{geometry.full.format(), frame}, Frame{geometry.grid.format()}};
  Reducer{geometry.full, geometry.full.cell()}(frame, picture.grid.view());
  return picture;
}

}  // namespace rpca
