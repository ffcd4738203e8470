// Objects keep their identities, and their tracks say where they are.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/engine/studio.hpp"

namespace rpca::test {
namespace {

const cv::Size kStage{320, 240};

const Track& nearest_track(const FrameReport& report, double x) {
  if (report.tracks.empty()) throw std::runtime_error("the frame has no track");
  return *std::ranges::min_element(report.tracks, {},
                                   [&](const Track& track) { return std::abs(track.centroid.x - x); });
}

TEST(Tracks, GivePlaceSizeVelocityAndAge) {
  Studio studio{kStage, 8, 10, [](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                  const cv::Point corner{40 + cvRound(40 * (time - 3)), 60 + cvRound(20 * (time - 3))};
                  if (time >= 3) put({corner, cv::Size{20, 40}}, 30, picture, truth);
                }};
  const FrameReport report = studio.until(6.1).reports.back();
  ASSERT_EQ(report.tracks.size(), 1U);
  const Track& track = report.tracks.front();
  EXPECT_EQ(track.id, 1);
  EXPECT_NEAR(track.x, 160, 2);
  EXPECT_NEAR(track.y, 120, 2);
  EXPECT_NEAR(track.width, 20, 4);
  EXPECT_NEAR(track.height, 40, 4);
  EXPECT_NEAR(track.area * kStage.area(), 800, 120);
  EXPECT_NEAR(track.centroid.x, 170, 1);
  EXPECT_NEAR(track.centroid.y, 140, 1);
  EXPECT_NEAR(track.origin.x, 50, 1);
  EXPECT_NEAR(track.velocity.x, 40, 3);
  EXPECT_NEAR(track.velocity.y, 20, 3);
  EXPECT_NEAR(track.age, 3, 0.11);
  EXPECT_LT(track.rest, 0.2);
}

TEST(Tracks, TwoWhoCrossKeepTheirIdsAndEachHasABoxMeanwhile) {
  cv::RNG random{5};
  for (int trial = 0; trial < 8; ++trial) {
    const double pace = random.uniform(20.0, 45.0);
    const double depth = random.uniform(-8.0, 8.0);
    // Half of the pairs are dressed alike.
    const double coat = trial % 2 == 0 ? 30 : 200;
    const auto gone = [&](double time) { return pace * (time - 5); };
    Studio studio{kStage, 8, 10, [&](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                    if (time < 2) return;
                    put_person({160 + gone(time), 150}, 60, 30, picture, truth);
                    put_person({160 - gone(time), 150 + depth}, 60, coat, picture, truth);
                  }};
    const std::int64_t eastbound = nearest_track(studio.until(3).reports.back(), 0).id;
    const Studio::Take take = studio.until(7.5);
    EXPECT_EQ(take.ids().size(), 2U) << trial;
    for (double time = 3; const FrameReport& report : take.reports) {
      ASSERT_EQ(report.tracks.size(), 2U) << trial << " " << time;
      for (const Track& track : report.tracks) {
        ASSERT_NEAR(track.centroid.x, 160 + (track.id == eastbound ? 1 : -1) * gone(time), 8) << trial << " " << time;
        EXPECT_LT(track.width, 36) << trial << " " << time;
      }
      time += 0.1;
    }
  }
}

TEST(Tracks, TwoWhoWalkOnTogetherStayTwo) {
  Studio studio{kStage, 8, 10, [](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                  if (time < 2) return;
                  const double x = 20 * time + 40;
                  put_person({x, 150}, 60, 30, picture, truth);
                  put_person({x - std::max(18.0, 30 * (4 - time)), 152}, 60, 60, picture, truth);
                }};
  studio.until(3);
  const Studio::Take take = studio.until(12);
  EXPECT_EQ(take.ids().size(), 2U);
  EXPECT_EQ(take.reports.back().objects.size(), 1U);
  EXPECT_NEAR(nearest_track(take.reports.back(), 0).centroid.x, 260, 4);
  EXPECT_NEAR(nearest_track(take.reports.back(), 320).centroid.x, 278, 4);
}

TEST(Tracks, TwoWhoComeInHandInHandAreToldApart) {
  Studio studio{kStage, 8, 10, [](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                  const double x = 30 * (time - 3);
                  put_person({x, 150}, 70, 30, picture, truth);
                  put_person({x + 34, 150}, 70, 50, picture, truth);
                  put({cvRound(x), 108, 34, 6}, 40, picture, truth);
                }};
  const FrameReport report = studio.until(8).reports.back();
  EXPECT_EQ(report.objects.size(), 1U);
  EXPECT_EQ(report.tracks.size(), 2U);
}

TEST(Tracks, AnIdOutlastsAPostOfAnyWidth) {
  for (const int width : {6, 24, 70}) {
    Studio studio{kStage, 8, 10, [&](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                    put_person({35 * (time - 3), 150}, 60, 30, picture, truth);
                    picture.colRange(130, 130 + width) = 170;
                  }};
    const Studio::Take take = studio.until(11);
    EXPECT_EQ(take.ids().size(), 1U) << width;
    EXPECT_EQ(take.reports.back().tracks.size(), 1U) << width;
  }
}

TEST(Tracks, AnIdOutlastsAStopAndRestCountsIt) {
  Studio studio{kStage, 8, 10, [](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                  const double walked = std::min(time, 6.0) + std::max(time - 26, 0.0);
                  put_person({40 * (walked - 3), 150}, 60, 30, picture, truth);
                }};
  const Track stopped = nearest_track(studio.until(26).reports.back(), 0);
  EXPECT_NEAR(stopped.rest, 20, 0.5);
  const Track going = nearest_track(studio.until(28).reports.back(), 0);
  EXPECT_EQ(going.id, stopped.id);
  EXPECT_LT(going.rest, 0.3);
}

TEST(Tracks, AllOfAStreamOfObjectsGetOneIdEachAndEnd) {
  constexpr int kObjects = 60;
  Studio studio{kStage, 8, 10, [](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                  for (int i = 0; i < kObjects; ++i) {
                    put({cvRound((50 + 4 * (i % 6)) * (time - 3 - i / 4.0)), 20 + 36 * (i % 6), 14, 12}, 20 + i,
                        picture, truth);
                  }
                }};
  const Studio::Take take = studio.until(28);
  EXPECT_EQ(take.ids().size(), kObjects);
  EXPECT_TRUE(take.reports.back().tracks.empty());
  EXPECT_TRUE(take.reports.back().hidden.empty());
}

TEST(Tracks, OnlySizesWithinTheLimitsAreReportedEvenWhileTheEdgeCutsThemOff) {
  Studio studio{kStage, 8, 10, [](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                  const double x = 60 * (time - 3);
                  put_person({x, 130}, 120, 30, picture, truth);
                  put_person({x, 190}, 40, 30, picture, truth);
                  put_person({x, 225}, 16, 30, picture, truth);
                }};
  studio.engine.adjust({.min_area = 0.003, .max_area = 0.02});
  const Studio::Take take = studio.until(10);
  EXPECT_EQ(take.ids().size(), 1U);
  EXPECT_NEAR(nearest_track(take.reports[60], 0).height, 40, 4);
}

TEST(Tracks, AreTheSameForAnyNumberOfThreads) {
  const auto places = [](int threads) {
    Studio studio{{1280, 720}, 8, 5, [](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                    for (int i = 0; i < 24 && time >= 2; ++i) {
                      put_person(
                          {160 + 300 * (i / 2 % 4) + (i % 2 == 0 ? 1 : -1) * (30 + i) * (time - 4), 100.0 + 25 * i}, 70,
                          20 + 2 * i, picture, truth);
                    }
                  }};
    studio.engine = Engine{studio.engine.format(), {.threads = threads}};
    std::vector<double> all;
    for (const FrameReport& report : studio.until(6).reports) {
      for (const Track& track : report.tracks)
        all.insert(all.end(), {1.0 * track.id, track.centroid.x, track.centroid.y});
    }
    return all;
  };
  const std::vector<double> alone = places(1);
  EXPECT_GT(alone.size(), 600U);
  EXPECT_EQ(places(4), alone);
}

}  // namespace
}  // namespace rpca::test
