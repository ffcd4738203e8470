#include "objects/travel_judge.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

namespace rpca::test {
namespace {

constexpr float kFrameTime = 0.04F;

Blob faint_blob(double x, double y, int side = 6) {
  const cv::Rect box{cvRound(x), cvRound(y), side, side};
  return {.box = box, .area = box.area(), .centroid = cv::Point2f{box.tl() + box.br()} / 2};
}

// The verdicts on the first blob of each frame that has any.
std::vector<Verdict> follow(int frames, const std::function<std::vector<Blob>(int)>& blobs_at) {
  TravelJudge judge{{960, 540}};
  std::vector<Verdict> verdicts;
  for (int i = 0; i < frames; ++i) {
    const std::span<const Verdict> all = judge.update(blobs_at(i), kFrameTime);
    if (!all.empty()) verdicts.push_back(all.front());
  }
  return verdicts;
}

TEST(TravelJudge, AFaintBlobBecomesAnObjectByTravelInAnyDirectionAndAtAnyPace) {
  for (int turn = 0; turn < 8; ++turn) {
    for (const double pace : {0.2, 1.0, 5.0}) {
      const auto verdicts = follow(45, [&](int i) {
        return std::vector{faint_blob(400 + pace * i * std::cos(turn), 270 + pace * i * std::sin(turn))};
      });
      EXPECT_FALSE(verdicts[2].is_object) << turn << " " << pace;
      EXPECT_TRUE(verdicts.back().is_object && verdicts.back().travels) << turn << " " << pace;
    }
  }
}

TEST(TravelJudge, BothOfTwoSmallObjectsThatPartStayObjects) {
  const auto plain = [](Blob blob) {
    blob.proven = true;
    return blob;
  };
  TravelJudge judge{{960, 540}};
  for (int i = 0; i < 3; ++i) std::ignore = judge.update(std::array{plain(faint_blob(400, 270, 10))}, kFrameTime);
  const std::array parted{plain(faint_blob(397, 270)), plain(faint_blob(406, 272))};
  EXPECT_EQ(std::ranges::count_if(judge.update(parted, kFrameTime), &Verdict::is_object), 2);
}

TEST(TravelJudge, WhatSwaysOrOnlyGrowsDoesNotTravel) {
  const auto travels = [](const std::vector<Verdict>& verdicts) {
    return std::ranges::any_of(verdicts, &Verdict::travels);
  };
  EXPECT_FALSE(travels(follow(500, [](int i) { return std::vector{faint_blob(400 + 2 * std::sin(i / 3.0), 270)}; })));
  EXPECT_FALSE(travels(follow(50, [](int i) { return std::vector{faint_blob(400 - i, 270 - i, 6 + 2 * i)}; })));
}

TEST(TravelJudge, ATravellerThatStopsStaysAnObjectButTeachesTheNoiseAgain) {
  const Verdict last = follow(400, [](int i) { return std::vector{faint_blob(100 + std::min(i, 30), 270)}; }).back();
  EXPECT_TRUE(last.is_object);
  EXPECT_FALSE(last.travels);
  EXPECT_FALSE(last.moves);
}

TEST(TravelJudge, ATravellerIsKnownAgainAfterAPost) {
  const auto verdicts = follow(
      39, [](int i) { return i >= 30 && i < 38 ? std::vector<Blob>{} : std::vector{faint_blob(100 + 2 * i, 270)}; });
  EXPECT_TRUE(verdicts.back().is_object);
}

TEST(TravelJudge, ASlowWalkerWhoIsOnlyNowAndThenProvenStaysAnObject) {
  const auto verdicts = follow(60, [](int i) {
    Blob walker = faint_blob(100 + 0.12 * i, 270, 12);
    walker.proven = i % 20 == 0;
    return std::vector{walker};
  });
  EXPECT_TRUE(std::all_of(verdicts.begin() + 20, verdicts.end(), [](Verdict verdict) { return verdict.is_object; }));
}

TEST(TravelJudge, ASpeckMustOutlastAFlickerUnlessFramesAreFew) {
  const std::vector<Blob> speck{{{100, 100, 3, 3}, 9, true}};
  const auto verdicts = follow(2, [&](int) { return std::vector{speck}; });
  EXPECT_FALSE(verdicts[0].is_object);
  EXPECT_TRUE(verdicts[1].is_object);
  EXPECT_TRUE(TravelJudge({960, 540}).update(speck, 1).front().is_object);
}

}  // namespace
}  // namespace rpca::test
