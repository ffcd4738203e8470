#include "video/layout.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "image/grid.hpp"
#include "parallel/tasks.hpp"

namespace rpca {
namespace {

// A small frame gets a finer grid, on which its shake and light can still be measured.
int cell_side(const VideoFormat& format) {
  constexpr int kMostPixelsOfSmallFrame = 200'000;
  return size_of(format).area() > kMostPixelsOfSmallFrame ? kLargestCell : kLargestCell / 2;
}

VideoFormat grid_format(const VideoFormat& format, int cell) {
  const cv::Size cells = squares_of(size_of(format), cell);
  const ColourModel model = format.pixel->model;
  return {&pixel_format(model == ColourModel::kGrey ? "GRAY8" : "Y444"), cells.width, cells.height,
          format.full_range || model != ColourModel::kYuv};
}

PlaneLayout plane_layout(const VideoFormat& format, int index, int cell) {
  const PixelFormat& pixel = *format.pixel;
  PlaneLayout plane;
  plane.rows = format.plane_rows(index);
  plane.elements = format.plane_row_bytes(index) / pixel.element_bytes();
  int group = 1;
  for (int c = 0; c < pixel.component_count(); ++c) {
    const Component& component = pixel.components[c];
    if (component.plane != index) continue;
    plane.shift_y = component.shift_y;
    plane.group_shift = std::max<int>(plane.group_shift, component.shift_x);
    group = std::max(group, component.step);
  }
  plane.group_components.assign(group, -1);
  plane.group_offsets.assign(group, 0);
  for (int c = 0; c < pixel.component_count(); ++c) {
    const Component& component = pixel.components[c];
    for (int at = component.offset; component.plane == index && at < group; at += component.step) {
      plane.group_components[at] = c;
      plane.group_offsets[at] = at / component.step << component.shift_x;
    }
  }
  plane.from_cells =
      Gather{plane.elements, [&](int element) {
               return plane.component(element) < 0 ? -1 : std::min(plane.pixel(element), format.width - 1) / cell;
             }};
  return plane;
}

// Fills `bytes` with copies of the first `unit` of them.
void repeat(std::uint8_t* row, std::size_t unit, std::size_t bytes) {
  for (std::size_t done = unit; done < bytes; done *= 2) std::memcpy(row + done, row, std::min(done, bytes - done));
}

}  // namespace

Layout::Layout(const VideoFormat& format, int cell) : format_{format}, cell_{cell}, levels_{0, format.pixel->bits - 8} {
  for (int index = 0; index < format.pixel->plane_count(); ++index)
    planes_.push_back(plane_layout(format, index, cell));
}

std::array<int, 3> Layout::centre() const {
  if (format_.pixel->model != ColourModel::kYuv) return {levels_.floor, 0, 0};
  return {(format_.full_range ? 0 : 16) << levels_.shift, 128 << levels_.shift, 128 << levels_.shift};
}

std::vector<std::uint8_t> Layout::solid_row(int plane, const std::array<int, 3>& colour) const {
  const PlaneLayout& layout = planes_[plane];
  const int size = element_bytes();
  std::vector<std::uint8_t> row(static_cast<std::size_t>(layout.elements) * size);
  for (int element = 0; element < layout.group_elements(); ++element) {
    const int component = layout.component(element);
    const auto value = static_cast<std::uint16_t>(component < 0 ? peak() : std::clamp(colour[component], 0, peak()));
    std::memcpy(&row[element * size], &value, size);
  }
  repeat(row.data(), layout.group_elements() * size, row.size());
  return row;
}

std::vector<float> Layout::brightness(ConstFrameView frame, std::span<const cv::Point> pixels) const {
  using kernels::kLumaShares;
  const bool rgb = format_.pixel->model == ColourModel::kRgb;
  const float unit = 1 / static_cast<float>(1 << levels_.shift);
  const int bytes = element_bytes();
  std::vector<float> values(pixels.size(), rgb ? 0 : -unit * static_cast<float>(centre()[0]));
  for (int c = 0; c < (rgb ? 3 : 1); ++c) {
    const Component& component = format_.pixel->components[c];
    const float share = rgb ? kLumaShares[c] : unit;
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      const std::uint8_t* element =
          frame.row(0, pixels[i].y) + (component.offset + pixels[i].x * component.step) * bytes;
      values[i] += share * static_cast<float>(bytes == 1 ? element[0] : element[0] | element[1] << 8);
    }
  }
  return values;
}

ConstFrameView Layout::part(ConstFrameView frame, cv::Point corner) const {
  for (int index = 0; index < plane_count(); ++index) {
    const PlaneLayout& plane = planes_[index];
    frame.planes[index] = frame.row(index, corner.y >> plane.shift_y) + plane.elements_in(corner.x) * element_bytes();
  }
  return frame;
}

void Layout::move(ConstFrameView from, Shift shift, FrameView to) const {
  for (int index = 0; index < plane_count(); ++index) {
    const PlaneLayout& plane = planes_[index];
    const int groups = plane.elements / plane.group_elements();
    const std::size_t unit = plane.group_elements() * element_bytes();
    const std::size_t gap = unit * std::min(std::abs(shift.x) / plane.group_pixels(), groups - 1);
    const std::size_t kept = unit * groups - gap;
    const int down = shift.y / (1 << plane.shift_y);
    for_each_band(plane.rows, 2 * kept, [&](int first, int end) {
      for (int y = first; y < end; ++y) {
        const std::uint8_t* in = from.row(index, std::clamp(y - down, 0, plane.rows - 1));
        std::uint8_t* out = to.row(index, y);
        if (shift.x > 0) {
          std::memcpy(out, in, unit);
          repeat(out, unit, gap);
          std::memcpy(out + gap, in, kept);
        } else {
          std::memcpy(out, in + gap, kept);
          repeat(out + kept - unit, unit, gap + unit);
        }
      }
    });
  }
}

Geometry::Geometry(const VideoFormat& format) : Geometry{format, cell_side(format)} {}

Geometry::Geometry(const VideoFormat& format, int cell) : full{format, cell}, grid{grid_format(format, cell), 1} {}

}  // namespace rpca
