#include "support/synthetic_scene.hpp"

#include <gtest/gtest.h>

#include "support/scores.hpp"

namespace rpca::test {
namespace {

double departure(const Script& script, int index) {
  const SyntheticScene scene{script};
  return picture_error(scene.frame(index), SyntheticScene{{}}.background(0)).mean;
}

TEST(SyntheticScene, FollowsFromItsSeed) {
  const auto frame = [](std::uint32_t seed, int index) { return SyntheticScene{{.seed = seed}}.frame(index); };
  EXPECT_TRUE(identical(frame(1, 7), frame(1, 7)));
  EXPECT_FALSE(identical(frame(1, 7), frame(1, 8)));
  EXPECT_GT(picture_error(frame(1, 7), frame(2, 7)).mean, 10);
}

TEST(SyntheticScene, LooksTheSameInEveryPixelFormat) {
  const auto frame = [](std::string_view pixel) {
    return SyntheticScene{{.width = 67, .height = 45, .pixel = pixel, .actors = {crossing(0, 2)}}}.frame(25);
  };
  for (const PixelFormat& pixel : pixel_formats()) {
    EXPECT_LT(picture_error(frame(pixel.name), frame("GRAY16_LE")).mean, 0.5) << pixel.name;
  }
}

TEST(SyntheticScene, DiffersFromItsBackgroundOnlyUnderActorsAndShadows) {
  const SyntheticScene scene{{.noise = 0, .actors = {{.width = 0.25, .height = 0.5, .shadow = 0.4}}}};
  const Frame frame = scene.frame(0);
  const Frame background = scene.background(0);
  EXPECT_DOUBLE_EQ(coverage(scene.mask(0)), 0.125);
  EXPECT_NEAR(picture_error(frame, background, scene.mask(0)).mean, 75, 10);
  EXPECT_NEAR(picture_error(frame, background, scene.shadows(0)).mean, 48, 6);
  EXPECT_NEAR(picture_error(frame, background).share, 0.125 + coverage(scene.shadows(0)), 1e-3);
}

TEST(SyntheticScene, DisturbancesComeAtTheirTime) {
  for (const Script& script :
       {Script{.lights = {{.rise = {1, 1}, .gain = 0.7}}}, Script{.infrared = {1}}, Script{.pans = {{1, 0.1, 0}}},
        Script{.cuts = {1}}, Script{.flashes = {1}}, Script{.damage = {1}}}) {
    EXPECT_NEAR(departure(script, 24), 1.6, 0.1);
    EXPECT_GT(departure(script, 25), 10);
  }
  for (const Script& script : {Script{.water = 20}, Script{.raindrops = 200}, Script{.shake = 0.03}}) {
    EXPECT_GT(departure(script, 3), 2.5);
  }
}

TEST(Scores, LeaveOutUnknownTruth) {
  const VideoFormat format{&pixel_format("GRAY8"), 6, 1};
  const std::uint8_t mask[] = {255, 255, 255, 0, 0, 255};
  const std::uint8_t truth[] = {255, 0, 170, 255, 170, 0};
  const MaskScore score = score_mask({format, {{mask}, {6}}}, {format, {{truth}, {6}}});
  EXPECT_DOUBLE_EQ(score.precision(), 1. / 3);
  EXPECT_DOUBLE_EQ(score.recall(), 0.5);
  EXPECT_DOUBLE_EQ(score.f(), 0.4);
}

}  // namespace
}  // namespace rpca::test
