// What users need of the mask, each on a generated scene and with default settings.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "core/engine/playback.hpp"

namespace rpca::test {
namespace {

constexpr double kWhole = 0.9;    // an F-measure
constexpr double kQuiet = 0.003;  // a share of the frame

TEST(Light, CloudsAreNotForeground) {
  Playback play{{.lights = {{.rise = {2, 3}, .gain = 0.55, .radius = 0.3, .path = {{2, 0, 0.3}, {8, 1, 0.7}}}}}};
  EXPECT_LT(play.until(5).background_error().mean, 3);
  EXPECT_LT(play.until(9).worst_extra({}), kQuiet);
}

TEST(Light, ALampIsNotForegroundButWhoeverEntersWithItIs) {
  const Light lamp{.rise = {3, 3}, .gain = 1.6, .radius = 0.35};
  EXPECT_LT(Playback({.lights = {lamp}}).until(6).worst_extra({}), kQuiet);
  EXPECT_GT(Playback({.actors = {{.contrast = -70, .present = {3}}}, .lights = {lamp}}).until(6).score({3}).f(),
            kWhole);
}

TEST(Light, ExposureStepsAreNotForegroundAndTheBackgroundFollowsAtOnce) {
  for (const double gain : {0.45, 0.7, 1.5}) {
    Playback play{{.actors = {crossing(2, 6, 0.5, {.contrast = -70})}, .lights = {{.rise = {3, 3}, .gain = gain}}}};
    EXPECT_LT(play.until(3.05).background_error().mean, 2) << gain;
    EXPECT_GT(play.until(6).score({3}).f(), kWhole) << gain;
    EXPECT_TRUE(play.scene_changes().empty()) << gain;
  }
}

TEST(Light, ADeepFadeIsNoNewSceneAndKeepsWhoeverStandsThere) {
  Playback play{{.actors = {stopping({1, 2})}, .lights = {{.rise = {3, 10}, .gain = 0.25}}}};
  EXPECT_GT(play.until(13).score({10}).f(), kWhole);
  EXPECT_TRUE(play.scene_changes().empty());
}

TEST(Light, ASwitchToInfraredIsNotForeground) {
  for (const Period infrared : {Period{3}, Period{0, 3}}) {
    Playback play{{.actors = {crossing(6, 9)}, .infrared = infrared}};
    EXPECT_LT(play.until(6).worst_extra({}), kQuiet) << infrared.from;
    EXPECT_GT(play.until(9).score({6}).f(), kWhole) << infrared.from;
  }
}

TEST(Light, ARoomIsRememberedThroughTheDark) {
  Playback play{{.fps = 10,
                 .actors = {{.present = {40}}},
                 .lights = {{.rise = {3, 3}, .gain = 0.1}, {.rise = {40, 40}, .gain = 10}}}};
  EXPECT_GT(play.until(43).score({40.2}).f(), kWhole);
}

TEST(Light, TheSolverFindsASecondLightAsASecondRank) {
  std::vector<Light> blinking;
  for (int second = 1; second < 12; ++second) {
    blinking.push_back({.rise = {1.0 * second, 1.0 * second}, .gain = second % 2 == 1 ? 1.5 : 1 / 1.5, .radius = 0.3});
  }
  EXPECT_EQ(Playback({.fps = 10}).until(12).engine.stats().rank, 1);
  EXPECT_GE(Playback({.fps = 10, .lights = blinking}).until(12).engine.stats().rank, 2);
}

TEST(NewScene, MasksAreUsableTwoSecondsAfterACutOrATurn) {
  const Actor walker = crossing(5, 8);
  for (const Script& script :
       {Script{.actors = {walker}, .cuts = {3}}, Script{.width = 96, .height = 72, .actors = {walker}, .cuts = {3}},
        Script{.actors = {walker}, .lights = {{.rise = {1, 1}, .gain = 0.5}}, .cuts = {3}},
        Script{.actors = {walker}, .pans = {{3, 0.2, 0.1}}}, Script{.actors = {walker}, .pans = {{3, 0.04, -0.03}}}}) {
    Playback play{script};
    EXPECT_GT(play.until(8).score({5}).f(), kWhole);
    EXPECT_LT(play.background_error().share, 0.002);
    EXPECT_EQ(play.scene_changes().size(), 1) << script.width << " " << script.pans.size();
  }
}

TEST(NewScene, AVideoMayStartBlack) {
  Playback play{{.actors = {crossing(3, 6)}, .lights = {{.gain = 0.001}, {.rise = {0.5, 0.5}, .gain = 1000}}}};
  EXPECT_GT(play.until(6).score({3}).f(), kWhole);
}

TEST(Hold, SomeoneWhoStopsStaysForegroundForAMinuteAndThenBecomesBackground) {
  Playback play{{.fps = 5, .actors = {stopping({2, 4})}}};
  EXPECT_GT(play.until(63.5).score({4}).f(), kWhole);
  EXPECT_GT(play.score({63}).recall(), kWhole);
  EXPECT_LT(play.background_error().share, 0.002);
  EXPECT_EQ(play.until(68).score({66}).found, 0);
}

TEST(Hold, CanBeShortAndWhatThenLeavesGivesNoGhost) {
  Settings settings;
  settings.hold = 3;
  Actor visitor = stopping({1, 2});
  visitor.present.until = 16;
  Playback play{{.fps = 10, .actors = {visitor}}, settings};
  EXPECT_GT(play.until(19).score({2, 4.8}).recall(), kWhole);
  EXPECT_EQ(play.score({6, 16}).found, 0);
  EXPECT_LT(play.worst_extra({17}), kQuiet);
}

TEST(Ghost, SomeoneWhoWasThereAtTheStartLeavesNone) {
  for (const double leaves : {0.0, 2.0, 25.0}) {
    for (const double texture : {0.0, 20.0}) {
      Playback play{
          {.fps = 10, .actors = {{.path = {{leaves, 0.4, 0.5}, {leaves + 2, 1.2, 0.5}}, .texture = texture}}}};
      EXPECT_LT(play.until(leaves + 4).worst_extra({leaves + 2}), kQuiet) << leaves << " " << texture;
      EXPECT_LT(play.background_error().share, 0.001) << leaves << " " << texture;
    }
  }
}

TEST(Clutter, WaterIsQuietAndABoatIsFound) {
  for (const double water : {10.0, 25.0}) {
    Playback play{{.actors = {crossing(8, 12, 0.75, {.width = 0.3, .height = 0.2, .contrast = 100})}, .water = water}};
    EXPECT_LT(play.until(8).worst_extra({4}), kQuiet) << water;
    EXPECT_GT(play.until(12).score({8}).f(), 0.85) << water;
    for (int i = 0; i < play.scene.index(8); ++i)
      EXPECT_FALSE(play.reports[i].reliable && play.reports[i].coverage > 0.01) << i;
  }
}

TEST(Clutter, RainAndSensorNoiseAreQuiet) {
  for (const Script& script :
       {Script{.actors = {crossing(5, 8)}, .raindrops = 30}, Script{.noise = 12, .actors = {crossing(5, 8)}}}) {
    Playback play{script};
    EXPECT_LT(play.until(5).worst_extra({2}), kQuiet);
    EXPECT_GT(play.until(8).score({5}).f(), kWhole);
  }
}

TEST(Clutter, EvenNoiseFarBeyondTheFirstGuessIsLearned) {
  Playback play{{.pixel = "Y444", .noise = 25, .actors = {crossing(3, 6, 0.5, {.contrast = 125})}}};
  EXPECT_LT(play.until(3).worst_extra({0.2}), kQuiet);
  EXPECT_GT(play.until(6).score({3}).f(), 0.8);
  EXPECT_TRUE(play.scene_changes().empty());
}

TEST(Objects, SmallSlowFaintAndFlatOnesAreFoundWhole) {
  const auto found = [](const Actor& actor) {
    return Playback({.width = 320, .height = 240, .fps = 10, .actors = {actor}}).until(8).score({4});
  };
  EXPECT_GT(found(crossing(3, 9, 0.5, {.width = 0.02, .height = 0.03})).f(), 0.75);
  EXPECT_GT(found({.path = {{3, 0.5, 0.5}, {100, 0.6, 0.5}}, .present = {3}}).f(), kWhole);
  EXPECT_GT(found(crossing(3, 9, 0.5, {.contrast = 25, .colour = 0})).f(), 0.8);
  EXPECT_GT(found(crossing(3, 9, 0.5, {.contrast = -50, .texture = 0, .colour = 0})).f(), kWhole);
}

TEST(Objects, OneThatFillsTheFrameIsFoundAndLeavesTheBackgroundAlone) {
  Playback play{{.actors = {crossing(3, 7, 0.5, {.width = 2, .height = 1.2, .texture = 20})}}};
  EXPECT_GT(play.until(5).score({3}).f(), kWhole);
  EXPECT_LT(play.background_error().mean, 3);
  EXPECT_GT(play.until(8).score({3}).f(), kWhole);
  EXPECT_TRUE(play.scene_changes().empty());
}

TEST(Shake, IsAbsorbedAndTheBackgroundStaysSharp) {
  for (const int width : {320, 960}) {
    Playback play{{.width = width, .height = width * 3 / 4, .fps = 10, .actors = {crossing(4, 7)}, .shake = 0.03}};
    EXPECT_LT(play.until(4).worst_extra({1}), kQuiet) << width;
    EXPECT_GT(play.until(7).score({4}).f(), kWhole) << width;
    EXPECT_LT(play.background_error().mean, 3) << width;
  }
}

TEST(Shake, ALittleRollIsAbsorbedToo) {
  Playback play{{.width = 320, .height = 240, .fps = 10, .actors = {crossing(6, 9)}, .shake = 0.02, .roll = 0.5}};
  EXPECT_GT(play.until(9).score({3}).f(), kWhole);
}

TEST(Shake, IsNotSeenInAStillRepeatingPattern) {
  const VideoFormat format{&pixel_format("GRAY8"), 320, 240, true};
  Engine engine{format, {}};
  Frame frame{format};
  Frame mask{format};
  for (int i = 0; i < 100; ++i) {
    for (int y = 0; y < format.height; ++y) {
      for (int x = 0; x < format.width; ++x) frame.view().row(0, y)[x] = (x / 6 + y / 6) % 2 == 0 ? 60 : 130;
      if (i >= 50 && y >= 90 && y < 150) std::memset(frame.view().row(0, y) + 5 + 4 * (i - 50), 240, 40);
    }
    engine.split(frame.view(), i / 25.0, {.background = {}, .foreground = {}, .mask = mask.view(), .residual = {}});
    EXPECT_NEAR(coverage(mask) * 320 * 240, i < 50 ? 0 : 2400, 100) << i;
  }
}

TEST(Shadows, AreNotForegroundUnlessAskedFor) {
  for (const double depth : {0.3, 0.5}) {
    const Script script{.width = 320, .height = 240, .fps = 10, .actors = {crossing(2, 5, 0.4, {.shadow = depth})}};
    Settings with_shadows;
    with_shadows.shadows = true;
    EXPECT_GT(Playback(script).until(5).score({2}).f(), kWhole) << depth;
    Playback play{script, with_shadows};
    EXPECT_GT(score_mask(play.until(3.6).last.mask, play.scene.shadows(35)).recall(), 0.8) << depth;
  }
}

TEST(Outliers, FlashesAndDamagedFramesNeverEnterTheWindow) {
  // At one frame a second every frame is sampled.
  Playback play{{.fps = 1, .flashes = {9, 14}, .damage = {11, 17}}};
  for (int second = 9; second < 30; ++second) {
    for (const Snapshot::Sample& sample : play.until(second + 1).engine.snapshot().samples) {
      ASSERT_LT(picture_error(sample.picture, play.scene.background(0)).share, 0.01) << second << " " << sample.age;
    }
  }
  EXPECT_LT(play.background_error().mean, 1);
}

TEST(Outliers, AFlashInTheFirstFrameIsSoonForgotten) {
  Playback play{{.actors = {crossing(3, 6)}, .flashes = {0}}};
  EXPECT_GT(play.until(6).score({3}).f(), kWhole);
  EXPECT_LT(play.background_error().mean, 2);
}

TEST(Sensitivity, HigherFindsMore) {
  Script script{.fps = 10};
  for (int i = 0; i < 6; ++i) {
    script.actors.push_back({.path = {{0, 0.1 + 0.16 * i, 0.5}},
                             .width = 0.1,
                             .contrast = 8.0 + 12 * i,
                             .texture = 2,
                             .colour = 0,
                             .present = {2}});
  }
  std::vector<std::int64_t> found;
  for (const double sensitivity : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    Settings settings;
    settings.sensitivity = sensitivity;
    const MaskScore score = Playback(script, settings).until(4).score({2});
    found.push_back(score.found + score.extra);
  }
  EXPECT_TRUE(std::ranges::adjacent_find(found, std::greater_equal{}) == found.end()) << testing::PrintToString(found);
}

TEST(Scale, BehaviourIsTheSameAtAnySizeAndFrameRate) {
  const auto measure = [](int width, int height, double fps) {
    Settings settings;
    settings.hold = 1.5;
    Playback play{
        {.width = width, .height = height, .fps = fps, .actors = {stopping({1, 1.6}, {.shadow = 0.3, .present = {1}})}},
        settings};
    EXPECT_GT(play.until(4).score({1, 2.7}).f(), 0.95) << width << " at " << fps;
    EXPECT_EQ(play.score({3.7}).found, 0) << width << " at " << fps;
  };
  measure(320, 240, 5);
  measure(320, 240, 60);
  measure(3840, 2160, 5);
}

}  // namespace
}  // namespace rpca::test
