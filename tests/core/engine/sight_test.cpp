// What the camera resolves is found, and stays found: small, dim and crowded things, and after mistakes.
#include <gtest/gtest.h>

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "core/engine/playback.hpp"
#include "core/engine/studio.hpp"

namespace rpca::test {
namespace {

TEST(Small, FourPixelsASideAreFoundAtAnyPlaceInAFrameOfAnySize) {
  for (const cv::Size size : {cv::Size{320, 240}, {1920, 1080}, {3840, 2160}}) {
    Studio studio{size, 8, 4, [](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                    // Sixteen, each of which lies another way across the cells; half of them are dark.
                    for (int i = 0; i < 16 && time >= 1; ++i) {
                      put({40 + 33 * (i % 4) + cvRound(8 * time), 40 + 33 * (i / 4), 4, 4}, i % 2 == 0 ? 200 : 40,
                          picture, truth);
                    }
                  }};
    EXPECT_EQ(studio.until(1).pixels.extra, 0) << size;
    const Studio::Take take = studio.until(2);
    EXPECT_GT(take.objects.found(), 0.95) << size;
    EXPECT_GT(take.pixels.f(), 0.8) << size;
  }
}

TEST(Small, SoftDarkOnesOnFlatGroundAreNotTakenForShadows) {
  Studio studio{{640, 480}, 0, 10, [](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                  if (time >= 1) put_soft({cvRound(60 * time), 200}, {12, 5}, -55, 2.5, picture, truth);
                }};
  studio.until(2);
  EXPECT_GT(studio.until(4).objects.found(), 0.95);
}

TEST(Faint, ALargeOneStaysWholeInALargeFrame) {
  const Actor faint{.width = 0.2, .height = 0.6, .contrast = 30, .colour = 0};
  Playback play{{.width = 1280, .height = 720, .fps = 5, .actors = {crossing(1, 4, 0.5, faint)}}};
  EXPECT_GT(play.until(3).score({1.5}).f(), 0.93);
  EXPECT_EQ(play.reports.back().objects.size(), 1);
}

TEST(Faint, WhatMovesWithPurposeIsFoundAndGrainIsNot) {
  for (const double noise : {1.5, 9.0}) {
    const double pace = 4 + 2 * noise;  // pixels a second
    const auto visitor = [=](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
      picture *= 0.4;
      if (time >= 4) put_soft({cvRound(20 + pace * (time - 4)), 60}, {6, 16}, 14 + 1.5 * noise, 1.5, picture, truth);
    };
    Studio studio{{320, 120}, 8, 10, visitor, noise};
    studio.until(1);
    const Studio::Take empty = studio.until(4);
    EXPECT_EQ(empty.objects.blobs, 0) << noise;
    studio.until(6);
    const Studio::Take take = studio.until(16);
    EXPECT_GT(take.objects.found(), 0.9) << noise;
    EXPECT_GT(take.objects.real(), 0.9) << noise;
    EXPECT_EQ(empty.scene_changes + take.scene_changes, 0) << noise;
  }
}

TEST(Busy, ALaneIsAsSensitiveAfterMinutesOfTrafficAndItsBackgroundAsClean) {
  Studio studio{{160, 64}, 8, 10, [](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                  // One car every half second, at speeds that make them overtake and merge.
                  for (int car = std::max(static_cast<int>(2 * time) - 16, 6); car <= 2 * time; ++car) {
                    cv::RNG random{static_cast<std::uint64_t>(car) * 2654435761U};
                    const int left = cvRound((time - car / 2.0) * random.uniform(30.0, 60.0)) - 20;
                    const int top = random.uniform(20, 30);
                    const double contrast = random.uniform(35.0, 90.0) * (car % 3 == 0 ? -1 : 1);
                    put({left, top, 20, 12}, 120 + contrast, picture, truth);
                    put({left + 6, top + 2, 6, 8}, 120 - contrast, picture, truth);
                  }
                }};
  studio.until(5);
  const double first = studio.until(25).pixels.recall();
  studio.until(220);
  const double last = studio.until(240).pixels.recall();
  EXPECT_GT(first, 0.9);
  EXPECT_GT(last, first - 0.02);
  EXPECT_LT(studio.background_error().share, 0.002);
}

TEST(Healing, LostFocusOrASmearLeavesNothingBehind) {
  const std::array<std::function<void(cv::Mat1f&)>, 2> faults{
      [](cv::Mat1f& picture) { cv::GaussianBlur(picture, picture, {}, 3); },
      [](cv::Mat1f& picture) { cv::repeat(picture.row(69).clone(), 50, 1).copyTo(picture.rowRange(70, 120)); }};
  for (std::size_t kind = 0; kind < faults.size(); ++kind) {
    Studio studio{{160, 120}, 10, 10, [&](double time, cv::Mat1f& picture, cv::Mat1b& /*truth*/) {
                    picture(cv::Rect{30, 80, 12, 12}) = 240;
                    picture(cv::Rect{100, 75, 5, 30}) = 20;
                    if (time >= 8 && time < 9.5) faults[kind](picture);
                  }};
    studio.until(10);
    EXPECT_EQ(studio.until(14).pixels.extra, 0) << kind;
  }
}

TEST(Healing, NeedsNoOldModel) {
  // A decoder paints over a lost block, which then looks like the place that something has left.
  Studio studio{{160, 120}, 8, 10, [](double time, cv::Mat1f& picture, cv::Mat1b& /*truth*/) {
                  picture(cv::Rect{60, 40, 16, 16}) = time >= 1.5 && time < 2.5 ? 120 : 200;
                }};
  studio.until(3.2);
  EXPECT_EQ(studio.until(6).pixels.extra, 0);
}

TEST(Healing, AViewThatWasKnownIsBackgroundAtOnce) {
  // A van hides a sign for longer than `hold`. The sign is as sharp as any object when it shows again.
  Studio studio{{160, 120}, 8, 10, [](double time, cv::Mat1f& picture, cv::Mat1b& /*truth*/) {
                  picture(cv::Rect{60, 40, 30, 30}) = 230;
                  if (time >= 8 && time < 100) picture(cv::Rect{60, 40, 30, 30}) = 110;
                }};
  studio.until(95);
  EXPECT_EQ(studio.until(100).pixels.extra, 0);
  studio.until(100.3);
  EXPECT_EQ(studio.until(103).pixels.extra, 0);
}

TEST(FlatGround, HardAndSoftShadowsAreNotForegroundAndDarkClothingIs) {
  for (const double blur : {0.5, 3.0}) {
    Studio studio{{320, 240}, 0, 10, [blur](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                    if (time < 2) return;
                    const int x = cvRound(30 * time);
                    cv::Mat1b unscored = truth.clone();
                    put_soft({x + 40, 162}, {36, 7}, -50, blur, picture, unscored);
                    put({x, 100, 16, 34}, 200, picture, truth);
                    put({x, 134, 16, 30}, 70, picture, truth);      // trousers as dark as the shadow
                    put({x + 20, 20, 16, 60}, 70, picture, truth);  // and someone who is that dark all over
                  }};
    studio.until(2);
    const MaskScore score = studio.until(7).pixels;
    EXPECT_GT(score.recall(), 0.9) << blur;
    EXPECT_GT(score.precision(), 0.9) << blur;
  }
}

}  // namespace
}  // namespace rpca::test
