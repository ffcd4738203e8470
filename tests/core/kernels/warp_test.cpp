#include <opencv2/imgproc.hpp>

#include "core/kernels/targets.hpp"
#include "image/grid.hpp"
#include "video/warper.hpp"

namespace rpca::test {
namespace {

class WarpKernel : public OnEveryTarget {
 protected:
  Homography random_map() {
    cv::RNG some{random()};
    const auto about = [&](double middle, double reach) { return middle + some.uniform(-reach, reach); };
    return {{about(1, 0.2), about(0, 0.2), about(0, 9), about(0, 0.2), about(1, 0.2), about(0, 9), about(0, 1e-3),
             about(0, 1e-3), 1}};
  }
};

INSTANTIATE_TEST_SUITE_P(Targets, WarpKernel, kEveryTarget, target_name);

double element_at(const Frame& frame, const Component& component, cv::Point at) {
  const std::uint8_t* row = frame.view().row(component.plane, at.y);
  const int index = component.offset + at.x * component.step;
  return frame.format().pixel->bits > 8 ? row[2 * index] + 256 * row[2 * index + 1] : row[index];
}

cv::Size size_in(const Frame& frame, const Component& component) {
  return {squares_of(size_of(frame.format()), 1 << component.shift_x).width,
          squares_of(size_of(frame.format()), 1 << component.shift_y).height};
}

// Reads at `place`, on a line that rises by `slope` in each column.
double plain_warp(const Frame& from, const Component& component, cv::Point2d place, double slope, bool cubic) {
  const cv::Size size = size_in(from, component);
  place -= cv::Point2d{0.5, 0.5};
  const auto weight = [&](double distance) {
    const double t = std::abs(distance);
    if (!cubic) return std::max(1 - t, 0.0);
    return t < 1 ? (1.25 * t - 2.25) * t * t + 1 : -0.75 * (t - 1) * (t - 2) * (t - 2);
  };
  double sum = 0;
  for (int x = cvFloor(place.x) - 1; x <= cvFloor(place.x) + 2; ++x) {
    const int column = std::clamp(x, 0, size.width - 1);
    const double height = std::clamp(place.y + slope * (column - place.x), 0.0, size.height - 1.0);
    for (int y = cvFloor(height) - 1; y <= cvFloor(height) + 2; ++y) {
      sum += weight(x - place.x) * weight(y - height) *
             element_at(from, component, {column, std::clamp(y, 0, size.height - 1)});
    }
  }
  return std::clamp(sum, 0.0, (1 << from.format().pixel->bits) - 1.0);
}

TEST_P(WarpKernel, EveryFormatMatchesAPlainWarp) {
  int compared = 0;
  for (bool cubic = false; const PixelFormat& pixel : pixel_formats()) {
    cubic = !cubic;
    Frame from{{&pixel, 37, 22}};
    Frame to{{&pixel, 1 + static_cast<int>(random() % 70), 9}};
    for (int plane = 0; plane < pixel.plane_count(); ++plane) {
      cv::Mat elements(from.format().plane_rows(plane), from.format().plane_row_bytes(plane) / pixel.element_bytes(),
                       pixel.bits > 8 ? CV_16U : CV_8U, from.view().planes[plane], from.view().strides[plane]);
      cv::RNG{random()}.fill(elements, cv::RNG::UNIFORM, 0, 1 << pixel.bits);
    }
    const Homography map = random_map();
    Warper{}.warp(from.format(), from.view(), map, {{}, size_of(to.format())}, to.view(),
                  cubic ? Interpolation::kCubic : Interpolation::kLinear);
    for (const Component& component : std::span{pixel.components}.first(pixel.component_count())) {
      const Homography to_pixels = Homography::scale(1 << component.shift_x, 1 << component.shift_y);
      const cv::Size size = size_in(to, component);
      for (int i = 0; i < size.area(); ++i) {
        const cv::Point at{i % size.width, i / size.width};
        const Homography own = to_pixels.inverse() * map * to_pixels;
        const cv::Point2d place = own({at.x + 0.5, at.y + 0.5});
        if (place.x < 0.51 || place.x > size_in(from, component).width - 0.51) continue;
        const cv::Point2d along = own({at.x + 1.5, at.y + 0.5}) - place;
        ++compared;
        ASSERT_NEAR(element_at(to, component, at),
                    plain_warp(from, component, place, along.y / along.x, cubic && component.shift_x == 0),
                    pixel.bits > 10 ? 2 : 0.55)
            << pixel.name << " " << at;
      }
    }
  }
  EXPECT_GT(compared, 3000);
}

// Under ASan, this is what shows that nothing is read out of bounds.
TEST_P(WarpKernel, AnyMapGivesOnlyTheSourcesLevelOrZero) {
  Frame from{{&pixel_format("GRAY8"), 50, 30}};
  plane_of(from) = 77;
  Frame to{from.format()};
  for (int trial = 0; trial < 300; ++trial) {
    Homography map;
    cv::RNG some{random()};
    for (double& value : map.matrix.val) value += some.gaussian(std::pow(10, some.uniform(-3, 2)));
    Warper{}.warp(from.format(), from.view(), map, {0, 0, 50, 30}, to.view(), Interpolation::kCubic);
    ASSERT_EQ(cv::countNonZero((plane_of(to) != 77) & (plane_of(to) != 0)), 0) << trial;
  }
}

TEST_P(WarpKernel, AWarpedMaskCoversTheCellsUnderIt) {
  for (int trial = 0; trial < 20; ++trial) {
    const Homography map = random_map();
    BitMask picture{{40, 30}};
    const BitMask warped = warp_mask(picture.invert(), map.inverse(), {70, 50});
    BitMask missed = cells_under({0, 0, 40, 30}, map, {70, 50}, 0.3);
    EXPECT_GT(missed.count(), 300);
    EXPECT_EQ((missed -= warped).count(), 0);
    EXPECT_EQ((BitMask{warped} -= cells_under({0, 0, 40, 30}, map, {70, 50}, -0.1)).count(), 0);
  }
}

}  // namespace
}  // namespace rpca::test
