#include "kernels/mask.hpp"

#include <opencv2/imgproc.hpp>

#include "core/kernels/targets.hpp"
#include "image/grid.hpp"
#include "image/regions.hpp"

namespace rpca::test {
namespace {

class MaskKernel : public OnEveryTarget {
 protected:
  cv::Mat1b random_plane(cv::Size size, int greatest) {
    cv::Mat1b plane = padded_plane(size);
    cv::RNG{random()}.fill(plane, cv::RNG::UNIFORM, 0, greatest + 1);
    return plane;
  }
};

INSTANTIATE_TEST_SUITE_P(Targets, MaskKernel, kEveryTarget, target_name);

cv::Mat1b bytes_of(const BitMask& mask) {
  cv::Mat1b bytes = padded_plane(mask.size());
  for (int y = 0; y < bytes.rows; ++y) mask.get_row(y, bytes[y]);
  return bytes;
}

// The bit kernels are tested through their one user, against OpenCV.
TEST_P(MaskKernel, BitMasksAndRegions) {
  for (int trial = 0; trial < 60; ++trial) {
    const cv::Size size{std::array{1, 57, 58, 63, 64, 65, 128, 200}[trial % 8], 1 + static_cast<int>(random() % 30)};
    const cv::Mat1b levels = random_plane(size, 255);
    const int least = std::array{3, 128, 250}[trial % 3];
    const cv::Mat1b plain = levels >= least;
    BitMask mask{size};
    for (int y = 0; y < size.height; ++y) mask.set_row(y, levels[y], least);
    ASSERT_EQ(mask.count(), cv::countNonZero(plain));

    const int radius = 1 + trial % BitMask::kMaxRadius;
    const cv::Mat1b square = cv::Mat1b::ones(2 * radius + 1, 2 * radius + 1);
    cv::Mat1b expected;
    cv::dilate(plain, expected, square);
    EXPECT_EQ(cv::norm(bytes_of(BitMask{mask}.dilate(radius)), expected), 0) << trial;
    cv::erode(plain, expected, square);
    EXPECT_EQ(cv::norm(bytes_of(BitMask{mask}.erode(radius)), expected), 0) << trial;
    cv::medianBlur(plain, expected, 3);
    EXPECT_EQ(cv::norm(bytes_of(BitMask{mask}.smooth()), expected), 0) << trial;
    BitMask upper{size};
    upper.fill({0, 0, size.width, size.height / 2}, true);
    expected = plain.clone();
    for (int y = 1; y < size.height / 2; ++y) expected.row(y) |= expected.row(y - 1);
    EXPECT_EQ(cv::norm(bytes_of(BitMask{mask}.run_down(upper)), expected), 0) << trial;

    cv::copyMakeBorder(plain, expected, 1, 1, 1, 1, cv::BORDER_CONSTANT | cv::BORDER_ISOLATED, 0);
    cv::floodFill(expected, {0, 0}, 255);
    EXPECT_TRUE(mask.may_have_holes() || cv::countNonZero(expected) == expected.size().area()) << trial;

    for (const bool value : {true, false}) {
      cv::Mat labels;
      Regions regions;
      regions.find(mask, value);
      EXPECT_EQ(regions.regions().size(),
                cv::connectedComponents(value ? plain : cv::Mat1b{~plain}, labels, value ? 8 : 4) - 1)
          << trial;
      BitMask filled = mask;
      regions.fill(filled, !value, [](int) { return true; });
      EXPECT_EQ(filled.count(), value ? 0 : size.area()) << trial;
    }
  }
}

}  // namespace
}  // namespace rpca::test
