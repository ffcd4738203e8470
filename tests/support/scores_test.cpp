#include "support/scores.hpp"

#include <gtest/gtest.h>

#include "support/planes.hpp"

namespace rpca::test {
namespace {

constexpr int kNotScored = 170;

cv::Mat1b boxes(std::initializer_list<cv::Rect> areas) {
  cv::Mat1b picture(60, 80, std::uint8_t{0});
  for (const cv::Rect& area : areas) picture(area) = 255;
  return picture;
}

ObjectScore score_boxes(const cv::Mat1b& mask, const cv::Mat1b& truth) {
  return score_objects(to_frame(mask), to_frame(truth));
}

TEST(ObjectScore, AnObjectIsFoundIfThreeTenthsOfItAreCovered) {
  const cv::Mat1b truth = boxes({{0, 0, 10, 10}});
  cv::Mat1b mask = boxes({{0, 0, 10, 3}});
  EXPECT_EQ(score_boxes(mask, truth).found(), 1);
  mask(0, 0) = 0;
  EXPECT_EQ(score_boxes(mask, truth).found(), 0);
}

TEST(ObjectScore, ABlobIsRealIfATenthOfItIsTrue) {
  const cv::Mat1b mask = boxes({{0, 0, 10, 10}});
  EXPECT_EQ(score_boxes(mask, boxes({{0, 0, 10, 1}})).real(), 1);
  EXPECT_EQ(score_boxes(mask, boxes({{0, 0, 9, 1}})).real(), 0);
}

TEST(ObjectScore, SpecksDoNotCountAndCornersConnect) {
  const cv::Mat1b picture = boxes({{0, 0, 4, 4}, {10, 0, 5, 3}, {20, 0, 3, 3}, {23, 3, 3, 3}});
  const ObjectScore score = score_boxes(picture, picture);
  EXPECT_EQ(score.objects, 2);
  EXPECT_EQ(score.blobs, 2);
}

TEST(ObjectScore, PixelsThatAreNotScoredAreNoPartOfABlob) {
  cv::Mat1b truth(60, 80, kNotScored);
  truth({0, 0, 4, 4}) = 255;
  const ObjectScore score = score_boxes(boxes({{0, 0, 30, 30}, {40, 0, 30, 30}}), truth);
  EXPECT_EQ(score.blobs, 1);
  EXPECT_EQ(score.real_blobs, 1);
}

TEST(ObjectScore, SmallObjectsCountAsMuchAsLargeOnesOverAllFrames) {
  ObjectScore total;
  EXPECT_EQ(total.f(), 0);
  total += score_boxes(boxes({{0, 0, 40, 40}}), boxes({{0, 0, 40, 40}, {50, 0, 4, 4}, {60, 0, 4, 4}, {70, 0, 4, 4}}));
  total += score_boxes(boxes({{0, 0, 4, 4}}), boxes({}));
  EXPECT_DOUBLE_EQ(total.found(), 0.25);
  EXPECT_DOUBLE_EQ(total.real(), 0.5);
  EXPECT_DOUBLE_EQ(total.f(), 1.0 / 3);
}

}  // namespace
}  // namespace rpca::test
