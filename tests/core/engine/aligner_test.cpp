#include "detect/aligner.hpp"

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

namespace rpca::test {
namespace {

const cv::Size kView{240, 136};

// Detail at every scale, as a landscape has.
cv::Mat1b landscape(int seed) {
  cv::RNG random(seed);
  cv::Mat1f sum(400, 600, 120);
  for (const int side : {3, 8, 24}) {
    cv::Mat1f layer(sum.size() / side);
    random.fill(layer, cv::RNG::NORMAL, 0, 18);
    cv::resize(layer, layer, sum.size(), 0, 0, cv::INTER_CUBIC);
    sum += layer;
  }
  return sum;
}

cv::Mat1b view_of(const cv::Mat1b& land, const Homography& to_land) {
  cv::Mat1b view;
  const Homography by_index = Homography::shift({-0.5, -0.5}) * to_land * Homography::shift({0.5, 0.5});
  cv::warpPerspective(land, view, by_index.matrix, kView, cv::INTER_CUBIC | cv::WARP_INVERSE_MAP);
  return view;
}

TEST(Aligner, FindsShiftRollZoomAndTiltToAFractionOfAnElementInAnyLight) {
  const cv::Mat1b land = landscape(1);
  const Homography home = Homography::shift({180, 130});
  Aligner aligner;
  aligner.set_reference(view_of(land, home));
  cv::RNG random{2};
  for (int trial = 0; trial < 30; ++trial) {
    const double roll = random.uniform(-0.05, 0.05);
    const double zoom = random.uniform(0.95, 1.05);
    const Homography motion{{zoom, -roll, random.uniform(-70.0, 70.0), roll, zoom, random.uniform(-30.0, 30.0),
                             random.uniform(-5e-5, 5e-5), random.uniform(-5e-5, 5e-5), 1}};
    const auto found = aligner.align(view_of(land, home * motion) * random.uniform(0.4, 1.1), {});
    ASSERT_TRUE(found) << trial;
    const cv::Point2d shared = motion.inverse()(cv::Point2d{120, 68}) / 2 + cv::Point2d{60, 34};
    EXPECT_LT(cv::norm(found.value_or(Alignment{}).map(shared) - motion(shared)), 0.1) << trial;
    EXPECT_LT(distance_between(found.value_or(Alignment{}).map, motion, kView), 1.5) << trial;
  }
}

TEST(Aligner, DoesNotFollowWhatCoversMostOfTheViewAndFindsNothingInAnother) {
  const cv::Mat1b reference = view_of(landscape(1), {});
  const cv::Mat1b other = view_of(landscape(2), {});
  Aligner aligner;
  aligner.set_reference(reference);
  cv::Mat1b covered = other.clone();
  reference.colRange(0, 60).copyTo(covered.colRange(0, 60));
  const auto found = aligner.align(covered, {});
  ASSERT_TRUE(found);
  EXPECT_LT(distance_between(found.value_or(Alignment{}).map, {}, kView), 0.5);
  EXPECT_FALSE(aligner.align(other, {}));
  EXPECT_FALSE(aligner.align(cv::Mat1b(kView, 90), {}));
}

}  // namespace
}  // namespace rpca::test
