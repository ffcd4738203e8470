#include <gtest/gtest.h>

#include "problems.hpp"
#include "rpca/options.hpp"
#include "solvers/window_solver.hpp"

namespace rpca::test {
namespace {

TEST(Window, ComesWithinAFractionOfAGreyLevelOfTheFullSolve) {
  for (const MethodName& method : methods()) {
    for (const std::size_t frames : {8, 32}) {
      const Matrix window = video_like(256, frames, 1).data;
      const SolverOptions options = window_model(method.method);
      EXPECT_LT(mean_error(window_low_rank(window, method.method, {}), solve(window, options).low_rank), 0.7)
          << method.name << " on " << frames;
    }
  }
}

TEST(Window, AStillSceneIsItsOwnBackgroundFromTheFirstFrameOn) {
  for (const MethodName& method : methods()) {
    for (const std::size_t frames : {1, 2, 3, 5, 32, 300}) {
      for (const float level : {0.0F, 200.0F}) {
        const Matrix window = filled(64, frames, level);
        EXPECT_LT(mean_error(window_low_rank(window, method.method, {}), window), frames == 2 ? 2 : 0.7)
            << method.name << " on " << frames;
        EXPECT_LT(window_outlier_scores(window, {}).at(frames - 1), 0.5);
      }
    }
  }
}

TEST(Window, ALampOverAPartOfTheSceneStaysInTheBackground) {
  Planted scene = video_like(256, 32, 4);
  for (Matrix* matrix : {&scene.data, &scene.low_rank}) {
    for (std::size_t i = 0; i < 50; ++i) {
      for (std::size_t j = 16; j < 32; ++j) (*matrix)(i, j) *= 1.4F;
    }
  }
  for (const Method method : {Method::kArpca, Method::kRpca, Method::kRpom, Method::kPssv, Method::kRpcag}) {
    EXPECT_LT(mean_error(window_low_rank(scene.data, method, {}), scene.low_rank), 2) << static_cast<int>(method);
  }
}

TEST(Window, ADamagedFrameHasTheHighestScoreByFar) {
  Matrix window = video_like(256, 32, 2).data;
  ruin(window, {11}, 100);
  const std::vector<float> scores = window_outlier_scores(window, {});
  for (std::size_t j = 0; j < 32; ++j) {
    if (j != 11) {
      EXPECT_LT(scores.at(j), scores[11] / 3);
    }
  }
}

TEST(Window, KeepsItsShapeAfterAStopRequest) {
  std::stop_source stop;
  stop.request_stop();
  const Matrix window = video_like(100, 9, 3).data;
  for (const MethodName& method : methods()) {
    EXPECT_EQ(window_low_rank(window, method.method, stop.get_token()).values().size(), 900);
  }
  EXPECT_EQ(window_outlier_scores(window, stop.get_token()).size(), 9);
}

}  // namespace
}  // namespace rpca::test
