#include "video/reducer.hpp"

#include <algorithm>
#include <cstring>

#include "parallel/tasks.hpp"

namespace rpca {
namespace {

int values_in_cell(int cell, int shift) { return std::max(cell >> shift, 1); }

}  // namespace

Reducer::Reducer(const Geometry& geometry) : geometry_{geometry} {
  const VideoFormat& format = geometry.full.format();
  const int cell = geometry.full.cell();
  for (int c = 0; c < format.pixel->component_count(); ++c) {
    const Component& component = format.pixel->components[c];
    const int in_cell = values_in_cell(cell, component.shift_x);
    unpack_[c] = Gather{geometry.grid.format().width * in_cell, [&](int i) {
                          const int x = std::min(i * cell / in_cell, format.width - 1);
                          return component.offset + (x >> component.shift_x) * component.step;
                        }};
  }
}

void Reducer::operator()(ConstFrameView frame, FrameView grid) const {
  const int rows = geometry_.grid.format().height;
  for_each_band(rows, geometry_.full.format().frame_bytes() / rows,
                [&](int first, int end) { reduce_rows(frame, first, end, grid); });
}

Pyramid Reducer::pyramid_of(ConstFrameView frame) const {
  Pyramid picture{Frame{geometry_.full.format(), frame}, Frame{geometry_.grid.format()}};
  (*this)(frame, picture.grid.view());
  return picture;
}

void Reducer::reduce_rows(ConstFrameView frame, int first, int end, FrameView grid) const {
  const Layout& full = geometry_.full;
  const PixelFormat& pixel = *full.format().pixel;
  const kernels::VideoKernels& video = kernels::video();
  const auto average = full.kernels().average;
  const int width = geometry_.grid.format().width;
  std::vector<std::uint8_t> mean = scratch_row(full.row_bytes());
  std::vector<std::uint8_t> work = scratch_row(full.format().width);
  std::vector<const void*> rows;
  for (int y = first; y < end; ++y) {
    for (int c = 0; c < pixel.component_count(); ++c) {
      const Component& component = pixel.components[c];
      const PlaneLayout& plane = full.plane(component.plane);
      if (y > first && y % 2 == 1 && full.cell() <= plane.shift_y) {
        std::memcpy(grid.row(c, y), grid.row(c, y - 1), width);
        continue;
      }
      if (c == 0 || component.plane != pixel.components[c - 1].plane) {
        rows.resize(values_in_cell(full.cell(), plane.shift_y));
        int row = y * full.cell() >> plane.shift_y;
        for (const void*& start : rows) start = frame.row(component.plane, std::min(row++, plane.rows - 1));
        average(rows, full.levels(), plane.elements, mean.data());
      }
      const std::uint8_t* values = unpack_[c](mean.data(), work.data());
      for (int left = values_in_cell(full.cell(), component.shift_x) / 2; left > 0; left /= 2) {
        video.halve(values, width * left, work.data());
        values = work.data();
      }
      std::memcpy(grid.row(c, y), values, width);
    }
    if (pixel.model == ColourModel::kRgb) video.rgb_to_yuv({grid.row(0, y), grid.row(1, y), grid.row(2, y)}, width);
  }
}

}  // namespace rpca
