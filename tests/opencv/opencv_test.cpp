#include "rpca/opencv.hpp"

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

namespace {

constexpr int kFrames = 80;
const cv::Size kSize{160, 120};

cv::Rect square_at(int index) { return {index < 50 ? -100 : 3 * (index - 50), 40, 24, 24}; }

cv::Mat empty_scene(int type) {
  cv::Mat coarse{kSize / 8, type};
  const double scale = CV_MAT_DEPTH(type) == CV_16U ? 257 : 1;
  cv::RNG{1}.fill(coarse, cv::RNG::UNIFORM, 60 * scale, 140 * scale);
  cv::Mat scene;
  cv::resize(coarse, scene, kSize);
  return scene;
}

cv::Mat frame_at(int index, int type) {
  cv::Mat frame = empty_scene(type);
  cv::rectangle(frame, square_at(index), cv::Scalar::all(frame.depth() == CV_16U ? 60000 : 235), cv::FILLED);
  return frame;
}

void expect_the_square(const cv::Mat& mask) {
  ASSERT_EQ(mask.type(), CV_8UC1);
  ASSERT_EQ(mask.size(), kSize);
  const cv::Rect square = square_at(kFrames - 1);
  EXPECT_GT(cv::countNonZero(mask(square)), 0.9 * square.area());
  EXPECT_LT(cv::countNonZero(mask), 1.3 * square.area());
}

TEST(OpenCv, AnEmptyMaskIsAllocatedForEveryType) {
  for (const int type : {CV_8UC1, CV_8UC3, CV_8UC4, CV_16UC1, CV_16UC3}) {
    SCOPED_TRACE(cv::typeToString(type));
    const cv::Ptr<cv::BackgroundSubtractor> subtractor = cv::makePtr<rpca::BackgroundSubtractor>();
    cv::Mat mask;
    for (int i = 0; i < kFrames; ++i) subtractor->apply(frame_at(i, type), mask);
    expect_the_square(mask);

    cv::Mat background;
    subtractor->getBackgroundImage(background);
    ASSERT_EQ(background.type(), type);
    if (type == CV_8UC4) continue;  // its alpha is opaque
    EXPECT_LT(cv::norm(background, empty_scene(type), cv::NORM_INF), background.depth() == CV_16U ? 1500 : 6);
  }
}

TEST(OpenCv, AFittingMaskIsWrittenInPlaceAndOnlyThere) {
  rpca::BackgroundSubtractor subtractor;
  cv::Mat canvas{kSize * 2, CV_8UC1, cv::Scalar{7}};
  cv::Mat mask = canvas({{5, 5}, kSize});
  for (int i = 0; i < kFrames; ++i) subtractor.apply(frame_at(i, CV_8UC3), mask);
  expect_the_square(canvas({{5, 5}, kSize}));
  EXPECT_EQ(cv::countNonZero(canvas == 7), 3 * kSize.area());
}

TEST(OpenCv, TheMaskMayBeTheImageOrAUMat) {
  rpca::BackgroundSubtractor in_place;
  rpca::BackgroundSubtractor unified;
  cv::Mat frame;
  cv::UMat mask;
  for (int i = 0; i < kFrames; ++i) {
    frame = frame_at(i, CV_8UC1);
    unified.apply(frame.getUMat(cv::ACCESS_READ), mask);
    in_place.apply(frame, frame);
  }
  expect_the_square(frame);
  EXPECT_EQ(cv::norm(frame, mask, cv::NORM_INF), 0);
}

TEST(OpenCv, GivesEmptyPicturesWhereMog2Does) {
  rpca::BackgroundSubtractor subtractor;
  cv::Mat picture{kSize, CV_8UC1};
  subtractor.getBackgroundImage(picture);
  EXPECT_TRUE(picture.empty());
  subtractor.apply(frame_at(0, CV_8UC3), picture);
  subtractor.apply(cv::Mat{}, picture);
  EXPECT_TRUE(picture.empty());
  subtractor.apply(frame_at(1, CV_8UC3), cv::noArray());
  subtractor.clear();
  subtractor.getBackgroundImage(picture);
  EXPECT_TRUE(picture.empty());
}

TEST(OpenCv, AnotherTypeIsRefusedByName) {
  rpca::BackgroundSubtractor subtractor;
  cv::Mat mask;
  try {
    subtractor.apply(cv::Mat{kSize, CV_32FC3}, mask);
    FAIL();
  } catch (const cv::Exception& error) {
    EXPECT_NE(error.err.find("CV_32FC3"), std::string::npos) << error.err;
  }
}

}  // namespace
