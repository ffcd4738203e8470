#include "video/warper.hpp"

#include <cstring>

#include "image/grid.hpp"
#include "kernels/warp.hpp"
#include "parallel/tasks.hpp"
#include "video/gather.hpp"

namespace rpca {
namespace {

using kernels::kWarpMargin;

// With a constant step, these loops vectorise.
template <class Copy>
void with_step(int step, const Copy& copy) {
  switch (step) {
    case 2:
      return copy(std::integral_constant<int, 2>{});
    case 3:
      return copy(std::integral_constant<int, 3>{});
    default:
      return copy(std::integral_constant<int, 4>{});
  }
}

// Only formats of bytes interleave their components.
void unpack_row(const std::uint8_t* from, int step, int count, int bytes, std::uint8_t* __restrict to) {
  if (step == 1) {
    std::memcpy(to, from, static_cast<std::size_t>(count) * bytes);
    return;
  }
  with_step(step, [&](auto fixed) {
    for (std::ptrdiff_t i = 0; i < count; ++i) to[i] = from[i * fixed];
  });
}

void pack_row(const std::uint8_t* from, int step, int count, std::uint8_t* __restrict to) {
  with_step(step, [&](auto fixed) {
    for (std::ptrdiff_t i = 0; i < count; ++i) to[i * fixed] = from[i];
  });
}

// Copies a plane into `padded`, a row at a time through copy(y, to), and repeats its edges.
template <class Copy>
kernels::WarpRow pad(cv::Size size, int bytes, std::vector<std::uint8_t>& padded, const Copy& copy) {
  const int stride = size.width + 2 * kWarpMargin;
  const int rows = size.height + 2 * kWarpMargin;
  const std::size_t row_bytes = static_cast<std::size_t>(stride) * bytes;
  padded.resize(std::max(padded.size(), row_bytes * rows + kernels::kRowSlack));
  for_each_band(rows, row_bytes, [&](int first, int end) {
    for (int y = first; y < end; ++y) {
      std::uint8_t* left = &padded[y * row_bytes] + kWarpMargin * bytes;
      std::uint8_t* right = left + (size.width - 1) * bytes;
      copy(std::clamp(y - kWarpMargin, 0, size.height - 1), left);
      for (int i = 1; i <= kWarpMargin; ++i) {
        std::memcpy(left - i * bytes, left, bytes);
        std::memcpy(right + i * bytes, right, bytes);
      }
    }
  });
  return {.source = padded.data(), .stride = stride, .width = size.width, .height = size.height};
}

void aim(const Homography& map, cv::Point first, kernels::WarpRow& row) {
  const cv::Matx33d to_index = (Homography::shift({-0.5, -0.5}) * map).matrix;
  const cv::Vec3d start = to_index * cv::Vec3d{first.x + 0.5, first.y + 0.5, 1};
  for (int axis = 0; axis < 3; ++axis) {
    row.start[axis] = static_cast<float>(start[axis]);
    row.step[axis] = static_cast<float>(to_index(axis, 0));
  }
}

}  // namespace

void Warper::warp(const VideoFormat& format, ConstFrameView from, const Homography& map, cv::Rect area, FrameView to,
                  Interpolation interpolation) {
  const PixelFormat& pixel = *format.pixel;
  const int bytes = pixel.element_bytes();
  for (const Component& component : std::span{pixel.components}.first(pixel.component_count())) {
    const cv::Point unit{1 << component.shift_x, 1 << component.shift_y};
    const auto rounded_up = [&](cv::Point place) {
      return cv::Point{(place.x + unit.x - 1) / unit.x, (place.y + unit.y - 1) / unit.y};
    };
    const cv::Size size{rounded_up(size_of(format))};
    kernels::WarpRow source = pad(size, bytes, padded_, [&](int y, std::uint8_t* row) {
      unpack_row(from.row(component.plane, y) + component.offset, component.step, size.width, bytes, row);
    });
    source.peak = static_cast<float>((1 << pixel.bits) - 1);

    const bool cubic = interpolation == Interpolation::kCubic && unit == cv::Point{1, 1};
    const auto kernel = (cubic ? kernels::warp().cubic : kernels::warp().linear)[bytes - 1];
    const Homography own = Homography::scale(1.0 / unit.x, 1.0 / unit.y) * map * Homography::scale(unit.x, unit.y);
    const cv::Rect part{cv::Point{area.x / unit.x, area.y / unit.y}, rounded_up(area.br())};
    constexpr std::size_t kCostOfElement = 16;
    for_each_band(part.height, kCostOfElement * part.width, [&](int first, int end) {
      std::vector<std::uint8_t> apart = scratch_row(part.width);
      kernels::WarpRow row = source;
      for (int y = part.y + first; y < part.y + end; ++y) {
        std::uint8_t* out = to.row(component.plane, y) + component.offset + part.x * component.step * bytes;
        aim(own, {part.x, y}, row);
        kernel(row, part.width, component.step == 1 ? out : apart.data());
        if (component.step > 1) pack_row(apart.data(), component.step, part.width, out);
      }
    });
  }
  for (int y = area.y; pixel.filler >= 0 && y < area.br().y; ++y) {
    std::uint8_t* fillers = to.row(0, y) + pixel.filler;
    for (std::ptrdiff_t x = area.x; x < area.br().x; ++x) fillers[4 * x] = UINT8_MAX;
  }
}

BitMask warp_mask(const BitMask& from, const Homography& map, cv::Size size) {
  // A clear border keeps what is set at an edge from repeating.
  const cv::Size framed = from.size() + cv::Size{2, 2};
  std::vector<std::uint8_t> padded;
  kernels::WarpRow row = pad(framed, 1, padded, [&](int y, std::uint8_t* to) {
    std::memset(to, 0, framed.width);
    if (y == 0 || y > from.size().height || !from.any_in_row(y - 1)) return;
    from.for_each_run(y - 1, true, [&](int first, int end) { std::memset(to + 1 + first, UINT8_MAX, end - first); });
  });
  row.peak = UINT8_MAX;
  BitMask warped{size};
  std::vector<std::uint8_t> bytes = scratch_row(size.width);
  for (int y = 0; y < size.height; ++y) {
    aim(Homography::shift({1, 1}) * map, {0, y}, row);
    kernels::warp().linear[0](row, size.width, bytes.data());
    warped.set_row(y, bytes.data(), UINT8_MAX / 2 + 1);
  }
  return warped;
}

BitMask cells_under(cv::Rect2d picture, const Homography& map, cv::Size grid, double margin) {
  const std::array corners = map.corners_of(picture);
  BitMask cells{grid};
  for (int y = 0; y < grid.height; ++y) {
    double left = 0;
    double right = grid.width;
    // Each side leaves the cells for which slope * x + offset is positive.
    for (cv::Point2d from = corners.back(); const cv::Point2d to : corners) {
      const cv::Point2d along = (to - from) / std::max(cv::norm(to - from), 1e-9);
      const double slope = -along.y;
      const double offset = along.cross(cv::Point2d{0.5, y + 0.5} - from) - margin;
      if (slope > 0) left = std::max(left, -offset / slope);
      if (slope < 0) right = std::min(right, -offset / slope + 1);
      if (slope == 0 && offset < 0) right = 0;
      from = to;
    }
    if (std::ceil(left) + 1 <= right) cells.fill(y, cvCeil(left), cvFloor(right), true);
  }
  return cells;
}

}  // namespace rpca
