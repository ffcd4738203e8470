#include "rpca/plate.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>

#include "core/engine/playback.hpp"

namespace rpca::test {
namespace {

Frame plate_of(const SyntheticScene& scene, int frames, int step = 1) {
  PlateMaker maker{scene.format(), {}};
  for (int i = 0; i < frames; i += step) maker.add(scene.frame(i).view(), step == 1 ? scene.time(i) : std::nan(""));
  return maker.finish();
}

TEST(Plate, ShowsASceneThatIsCoveredMostOfTheTime) {
  Actor pacing{.path = {}, .width = 0.6, .height = 0.8, .texture = 20, .present = {0, 9}};
  for (int turn = 0; turn < 30; ++turn) pacing.path.push_back({0.3 * turn, turn % 2 == 0 ? 0.45 : 0.55, 0.5});
  const SyntheticScene scene{{.actors = {pacing}}};
  const PictureError error = picture_error(plate_of(scene, scene.index(12)), scene.background(0));
  EXPECT_LT(error.mean, 1);
  EXPECT_LT(error.share, 0.001);
}

TEST(Plate, ComesFromAHandfulOfPhotosWithDifferentExposures) {
  const SyntheticScene scene{{.actors = {crossing(-0.5, 4.5, 0.5, {.width = 0.2, .height = 0.6})},
                              .lights = {{.gain = 0.8}, {.rise = {0, 4}, .gain = 1.5}}}};
  const PictureError error = picture_error(plate_of(scene, 101, 25), scene.background(50));
  EXPECT_LT(error.mean, 2);
  EXPECT_LT(error.share, 0.001);
}

TEST(Plate, IsSharpThoughTheCameraShakes) {
  const SyntheticScene scene{{.width = 320, .height = 240, .fps = 10, .actors = {crossing(0, 4)}, .shake = 0.02}};
  EXPECT_LT(picture_error(plate_of(scene, 40), scene.background(0)).mean, 2.5);
}

TEST(Plate, IsNotFooledByRepeatedFrames) {
  const SyntheticScene scene{{.fps = 10, .actors = {crossing(0, 4)}}};
  PlateMaker maker{scene.format(), {}};
  for (int i = 0; i < 120; ++i) maker.add(scene.frame(i / 3).view(), i / 30.0);
  EXPECT_LT(picture_error(maker.finish(), scene.background(0)).share, 0.001);
}

TEST(Plate, KeepsSixteenBits) {
  const SyntheticScene scene{{.pixel = "GRAY16_LE", .noise = 0, .actors = {crossing(0, 2)}}};
  EXPECT_LT(picture_error(plate_of(scene, 50), scene.background(0)).mean, 0.1);
}

TEST(Plate, OfOneFrameIsThatFrameAndOfNoneIsAnError) {
  const SyntheticScene scene{{}};
  EXPECT_LT(picture_error(plate_of(scene, 1), scene.frame(0)).mean, 0.05);
  EXPECT_THROW((void)plate_of(scene, 0), std::invalid_argument);
}

}  // namespace
}  // namespace rpca::test
