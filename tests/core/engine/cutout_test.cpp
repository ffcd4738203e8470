// Outlines follow the object, and alpha softens them.
#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "core/engine/studio.hpp"
#include "rpca/matte.hpp"
#include "support/planes.hpp"

namespace rpca::test {
namespace {

TEST(Outline, TheGroundBetweenLegsIsLeftOut) {
  Studio studio{{640, 480}, 2, 10, [](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                  if (time < 1) return;
                  const int left = cvRound(60 * time);
                  put({left, 60, 98, 150}, 220, picture, truth);
                  for (const int leg : {0, 58}) put({left + leg, 210, 40, 200}, 200, picture, truth);
                }};
  studio.until(2);
  const MaskScore score = studio.until(3).pixels;
  // The gap is a ninth of the figure.
  EXPECT_GT(score.f(), 0.985);
}

TEST(Outline, ACoatBeforeADoorOfItsColourStaysWhole) {
  Studio studio{{640, 480}, 2, 10, [](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                  picture({250, 200, 40, 60}) = 220;
                  if (time >= 1) put({cvRound(60 * time), 100, 200, 300}, 220, picture, truth);
                }};
  studio.until(2);
  EXPECT_GT(studio.until(3).pixels.f(), 0.995);
}

TEST(Matte, IsTheBlurredMaskWithinTheMaskAtAnySize) {
  cv::RNG random{1};
  for (int trial = 0; trial < 200; ++trial) {
    cv::Mat1b mask(random.uniform(1, 40), random.uniform(1, 90), std::uint8_t{0});
    for (int i = 0; i < 5; ++i) {
      cv::circle(mask, {random.uniform(0, mask.cols), random.uniform(0, mask.rows)}, random.uniform(0, 12), 255, -1);
    }
    const Frame hard = to_frame(mask);
    Frame soft = to_frame(~mask);
    soften_mask(hard.format(), hard.view(), soft.view());
    const cv::Mat alpha = as_mat(soft);
    ASSERT_EQ(cv::countNonZero((alpha > 0) != mask), 0);
    cv::Mat blurred;
    cv::GaussianBlur(mask, blurred, {5, 5}, 0, 0, cv::BORDER_REPLICATE);
    blurred.convertTo(blurred, CV_8U, 1.6, -0.6 * 255);
    ASSERT_LE(cv::norm(alpha, blurred, cv::NORM_INF, mask & (blurred > 20)), 3);
    ASSERT_EQ(cv::countNonZero((blurred == 255) & (alpha != 255)), 0);
  }
}

}  // namespace
}  // namespace rpca::test
