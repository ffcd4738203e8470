#include "learn/scene_watch.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

#include "image/grid.hpp"

namespace rpca {
namespace {

constexpr double kStillSeconds = 1;
// Whoever sets off a light in the dark may soon be gone, so that waits only for a flash to pass.
constexpr double kLitSeconds = 0.25;
constexpr double kLitRatio = 3;
// A scene that never keeps still, such as a crowd, is accepted after this long.
constexpr double kLongestDoubt = 10;

}  // namespace

bool SceneWatch::is_new_scene(const Observation& seen, double now) {
  if (!has_kept_still(seen, now) && !cover_watch_.is_covered(seen.view.grid, now)) return false;
  *this = {};
  return true;
}

bool SceneWatch::has_kept_still(const Observation& seen, double now) {
  constexpr int kStillLevels = 6;
  constexpr double kStillShare = 0.7;
  if (!seen.in_doubt()) {
    anchor_.release();
    return false;
  }
  cv::Mat1b small;
  shrink(plane_of(seen.view.grid), 8, small);
  if (anchor_.empty()) doubted_since_ = now;
  if (anchor_.empty() ||
      cv::countNonZero(cv::abs(small - anchor_) < kStillLevels) < kStillShare * small.size().area()) {
    anchor_ = small;
    still_since_ = now;
  }
  const auto light_of = [black = black_of(seen.view.grid.format())](const cv::Mat1b& luma) {
    return std::max(cv::mean(luma)[0] - black, 0.0) + kernels::kDark;
  };
  const bool is_lit = light_of(small) > kLitRatio * light_of(plane_of(seen.light.background));
  return now - still_since_ >= (is_lit ? kLitSeconds : kStillSeconds) || now - doubted_since_ >= kLongestDoubt;
}

}  // namespace rpca
