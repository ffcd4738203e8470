// Light that only a good low-rank model explains: a smooth gain cannot draw it, and neither can a median.
#include <gtest/gtest.h>

#include <cmath>

#include "core/engine/playback.hpp"
#include "support/planes.hpp"

namespace rpca::test {
namespace {

struct Outcome {
  MaskScore mask;
  double background_error = 0;
};

// Sun comes and goes through the slats of a blind, onto a wall that someone walks past.
Outcome under_a_blind(const Settings& settings) {
  const SyntheticScene scene{{.width = 320, .height = 240, .fps = 5, .actors = {crossing(32, 40)}}};
  const auto lit = [&](const Frame& frame, int index, const cv::Mat& walker) {
    Planes planes = unpack(frame);
    const double sun = 0.25 * (1 - std::cos(0.6 * scene.time(index)));
    for (int y = 40; y < 200; y += 8) {
      const cv::Rect slat{40, y, 150, 4};
      for (cv::Mat1f& plane : planes) cv::Mat1f{plane(slat) * (1 + sun)}.copyTo(plane(slat), ~walker(slat));
    }
    return pack(planes, scene.format());
  };
  Engine engine{scene.format(), settings};
  Split split{scene.format()};
  Outcome outcome;
  for (int i = 0; i < scene.index(40); ++i) {
    engine.split(lit(scene.frame(i), i, as_mat(scene.mask(i))).view(), scene.time(i), split.outputs());
    if (i < scene.index(30)) continue;
    outcome.mask += score_mask(split.mask, scene.mask(i));
    outcome.background_error =
        std::max(outcome.background_error,
                 picture_error(split.background, lit(scene.background(i), i, cv::Mat1b::zeros(240, 320))).mean);
  }
  return outcome;
}

TEST(Solver, ExplainsSunThroughABlindWhichItCannotFromOnePixel) {
  const Outcome usual = under_a_blind({});
  EXPECT_GT(usual.mask.f(), 0.95);
  EXPECT_LT(usual.background_error, 1.2);

  Settings poor;
  poor.sketch_pixels = 1;
  EXPECT_GT(under_a_blind(poor).background_error, 3);
}

}  // namespace
}  // namespace rpca::test
