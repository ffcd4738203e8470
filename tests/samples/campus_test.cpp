// The guard on real footage. The clip has no truth, but its light is steady and its walkers move on, so the median of
// all its frames is its background, and what is far from that is foreground.
#include <gtest/gtest.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>
#include <vector>

#include "rpca/engine.hpp"
#include "support/planes.hpp"
#include "support/scores.hpp"

namespace rpca::test {
namespace {

constexpr double kFramesPerSecond = 10;
constexpr int kWarmUpFrames = 50;

std::vector<cv::Mat3b> read_clip() {
  std::vector<cv::Mat3b> frames;
  cv::VideoCapture video{SAMPLE_SOURCES "/campus.mp4", cv::CAP_FFMPEG};
  for (cv::Mat frame; video.read(frame);) frames.emplace_back(frame.clone());
  return frames;
}

// Built up a bit at a time, since that takes only whole-picture operations.
cv::Mat median_of(const std::vector<cv::Mat3b>& frames) {
  constexpr std::size_t kStep = 5;
  cv::Mat median = cv::Mat::zeros(frames[0].rows, 3 * frames[0].cols, CV_8U);
  for (int bit = 128; bit > 0; bit /= 2) {
    const cv::Mat guess = median + bit;
    cv::Mat reached = cv::Mat::zeros(median.size(), CV_8U);
    for (std::size_t i = 0; i < frames.size(); i += kStep) reached += (frames[i].reshape(1) >= guess) & 1;
    guess.copyTo(median, reached > static_cast<double>(frames.size()) / kStep / 2);
  }
  return median.reshape(3);
}

// What is only a little off, such as a shadow or the fringe of a walker, is not scored.
Frame truth_of(const cv::Mat& frame, const cv::Mat& background) {
  cv::Mat distance;
  cv::absdiff(frame, background, distance);
  cv::cvtColor(distance, distance, cv::COLOR_BGR2GRAY);
  cv::Mat near;
  cv::dilate(distance > 25, near, cv::Mat::ones(5, 5, CV_8U));
  cv::Mat sure;
  cv::morphologyEx(distance > 60, sure, cv::MORPH_OPEN, cv::Mat::ones(3, 3, CV_8U));
  return to_frame((near & 170) | sure);
}

TEST(Campus, MasksAndBackgroundsAgreeWithTheMedianOfTheWholeClip) {
  const std::vector<cv::Mat3b> frames = read_clip();
  ASSERT_EQ(frames.size(), 200);
  const cv::Mat median = median_of(frames);
  const Frame empty_scene = to_frame(median);
  const VideoFormat& format = empty_scene.format();

  for (const bool sees_ahead : {false, true}) {
    Engine engine{format, {}};
    for (int i = 0; sees_ahead && i < std::ssize(frames); ++i) {
      engine.preview(to_frame(frames[i]).view(), i / kFramesPerSecond);
    }
    Frame background{format};
    Frame mask{format.mask_format()};
    MaskScore score;
    PictureError worst;
    for (int i = 0; i < std::ssize(frames); ++i) {
      engine.split(to_frame(frames[i]).view(), i / kFramesPerSecond,
                   {.background = background.view(), .foreground = {}, .mask = mask.view(), .residual = {}});
      if (i % 10 != 0 || (!sees_ahead && i < kWarmUpFrames)) continue;
      score += score_mask(mask, truth_of(frames[i], median));
      const PictureError error = picture_error(background, empty_scene);
      worst = {std::max(worst.mean, error.mean), std::max(worst.share, error.share)};
    }
    EXPECT_GT(score.recall(), 0.95) << sees_ahead;
    EXPECT_GT(score.precision(), sees_ahead ? 0.91 : 0.87) << sees_ahead;
    EXPECT_LT(worst.mean, 3.5) << sees_ahead;
    EXPECT_LT(worst.share, 0.009) << sees_ahead;
  }
}

}  // namespace
}  // namespace rpca::test
