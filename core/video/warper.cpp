#include "video/warper.hpp"

#include <cstring>

#include "image/grid.hpp"
#include "kernels/warp.hpp"
#include "parallel/tasks.hpp"
#include "video/gather.hpp"

namespace rpca {
namespace {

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
void unpack_row(const std::uint8_t* from, int step, int count, std::uint8_t* __restrict to) {
  with_step(step, [&](auto fixed) {
    for (std::ptrdiff_t i = 0; i < count; ++i) to[i] = from[i * fixed];
  });
}

void pack_row(const std::uint8_t* from, int step, int count, std::uint8_t* __restrict to) {
  with_step(step, [&](auto fixed) {
    for (std::ptrdiff_t i = 0; i < count; ++i) to[i * fixed] = from[i];
  });
}

// Reads one plane of elements along the lines that a map makes of another's rows.
class LineReader {
 public:
  struct Plane {
    const std::uint8_t* first = nullptr;
    std::ptrdiff_t stride = 0;
    cv::Size size;
    int bits = 8;
  };

  LineReader(const Plane& plane, const Homography& map, bool cubic)
      : plane_{plane},
        bytes_{plane.bits > 8 ? 2 : 1},
        passes_{(cubic ? kernels::warp().cubic : kernels::warp().linear)[bytes_ - 1]},
        to_index_{(Homography::shift({-0.5, -0.5}) * map * Homography::shift({0.5, 0.5})).matrix},
        crossings_(plane.size.width + 2 * kernels::Walk::kSlack) {}

  void read(cv::Point first, int count, std::uint8_t* out) {
    const cv::Vec3d start = to_index_ * cv::Vec3d{1.0 * first.x, 1.0 * first.y, 1};
    const cv::Vec3d step{to_index_(0, 0), to_index_(1, 0), to_index_(2, 0)};
    const auto x_at = [&](int i) { return (start[0] + i * step[0]) / (start[2] + i * step[2]); };
    // Those elements lie in front of the camera, between the first column and the last, and not too far apart.
    const double onward = step[0] * start[2] - start[0] * step[2];
    const int right = plane_.size.width - 1;
    cv::Range inside{0, onward > 0 ? count : 0};
    const auto keep_positive = [&](double at_first, double rise) {
      const double zero = rise == 0 ? 0 : std::clamp(-at_first / rise, -1.0, 1.0 * count);
      if (rise > 0) inside.start = std::max(inside.start, cvCeil(zero));
      if (rise < 0 || (rise == 0 && at_first < 0)) inside.end = std::min(inside.end, rise == 0 ? 0 : cvFloor(zero) + 1);
    };
    keep_positive(start[0], step[0]);
    keep_positive(right * start[2] - start[0], right * step[2] - step[0]);
    keep_positive(start[2] - std::sqrt(std::abs(onward) / kernels::Walk::kLongestStep), step[2]);
    if (inside.start >= inside.end) {
      std::memset(out, 0, static_cast<std::size_t>(count) * bytes_);
      return;
    }

    const int left_column = std::max(cvFloor(x_at(inside.start)) - 2, 0);
    const int columns = std::min(cvFloor(x_at(inside.end - 1)) + 3, right) + 1 - left_column;
    const cv::Vec3d line = start.cross(step);
    const double slope = -line[0] / line[1];
    float* row = &crossings_[kernels::Walk::kSlack];
    passes_.down({plane_.first + left_column * bytes_, plane_.stride, plane_.size.height,
                  static_cast<float>(slope * left_column - line[2] / line[1]), static_cast<float>(slope)},
                 columns, row);
    row[-2] = row[-1] = row[0];
    row[columns + 1] = row[columns] = row[columns - 1];

    const cv::Vec3d from = start + inside.start * step;
    const auto narrow = [](double value) { return static_cast<float>(value); };
    passes_.along(row,
                  {narrow(from[0] - left_column * from[2]), narrow(step[0] - left_column * step[2]), narrow(from[2]),
                   narrow(step[2]), static_cast<float>((1 << plane_.bits) - 1)},
                  inside.size(), out + inside.start * bytes_);
    repeat_element(out, inside.start, {0, inside.start});
    repeat_element(out, inside.end - 1, {inside.end, count});
  }

 private:
  void repeat_element(std::uint8_t* row, int element, cv::Range over) const {
    if (bytes_ == 1) {
      std::fill(row + over.start, row + over.end, row[element]);
      return;
    }
    auto* words = reinterpret_cast<std::uint16_t*>(row);
    std::fill(words + over.start, words + over.end, words[element]);
  }

  Plane plane_;
  int bytes_;
  kernels::WarpKernels::Passes passes_;
  cv::Matx33d to_index_;
  std::vector<float> crossings_;
};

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
    LineReader::Plane plane{from.planes[component.plane], from.strides[component.plane], size, pixel.bits};
    if (component.step > 1) {
      unpacked_.create(size);
      for_each_band(size.height, size.width, [&](int first, int end) {
        for (int y = first; y < end; ++y) {
          unpack_row(from.row(component.plane, y) + component.offset, component.step, size.width, unpacked_[y]);
        }
      });
      plane = {unpacked_.data, static_cast<std::ptrdiff_t>(unpacked_.step), size};
    }

    const bool cubic = interpolation == Interpolation::kCubic && unit == cv::Point{1, 1};
    const Homography own = Homography::scale(1.0 / unit.x, 1.0 / unit.y) * map * Homography::scale(unit.x, unit.y);
    const cv::Rect part{cv::Point{area.x / unit.x, area.y / unit.y}, rounded_up(area.br())};
    constexpr std::size_t kCostOfElement = 8;
    for_each_band(part.height, kCostOfElement * part.width, [&](int first, int end) {
      std::vector<std::uint8_t> apart = scratch_row(part.width);
      LineReader reader{plane, own, cubic};
      for (int y = part.y + first; y < part.y + end; ++y) {
        std::uint8_t* out = to.row(component.plane, y) + component.offset + part.x * component.step * bytes;
        reader.read({part.x, y}, part.width, component.step == 1 ? out : apart.data());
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
  constexpr int kBorder = 2;
  cv::Mat1b framed(from.size() + cv::Size{2 * kBorder, 2 * kBorder}, 0);
  for (int y = 0; y < from.size().height; ++y) {
    from.for_each_run(y, true, [&](int first, int end) {
      std::memset(&framed(y + kBorder, first + kBorder), UINT8_MAX, end - first);
    });
  }
  LineReader reader{{framed.data, static_cast<std::ptrdiff_t>(framed.step), framed.size()},
                    Homography::shift({kBorder, kBorder}) * map,
                    false};
  BitMask warped{size};
  std::vector<std::uint8_t> bytes = scratch_row(size.width);
  for (int y = 0; y < size.height; ++y) {
    reader.read({0, y}, size.width, bytes.data());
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
