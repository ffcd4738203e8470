#include "stream/scene_watch.hpp"

#include <cmath>
#include <opencv2/core.hpp>

#include "image/grid.hpp"
#include "stream/tune.hpp"

namespace rpca {
namespace {

constexpr double kStillSeconds = 1;
// A scene that never keeps still, such as a crowd, is accepted after this long.
constexpr double kLongestDoubt = 10;

}  // namespace

// Flat parts of two scenes often look alike, so the loss of the old scene's texture counts as well as the mask.
bool SceneWatch::in_doubt(const Observation& seen) {
  const bool out_of_reach = seen.coverage > 0.02F && std::abs(std::log2(seen.exposure)) > TUNE(sc_exp, 1.3);
  return seen.coverage > 0.9F || out_of_reach || (seen.coverage > TUNE(sc_cov, 0.2) && seen.lost_texture > TUNE(sc_lost, 0.85));
}

bool SceneWatch::is_new_scene(const Observation& seen, double now) {
  if (!has_kept_still(seen, now) && !has_turned(seen, now)) return false;
  *this = {};
  return true;
}

bool SceneWatch::has_kept_still(const Observation& seen, double now) {
  constexpr int kStillLevels = 6;
  constexpr double kStillShare = 0.7;
  if (!in_doubt(seen)) {
    anchor_.release();
    return false;
  }
  cv::Mat1b small;
  shrink(plane_of(seen.grid), 8, small);
  if (anchor_.empty()) doubted_since_ = now;
  if (anchor_.empty() || cv::countNonZero(cv::abs(small - anchor_) < kStillLevels) < kStillShare * small.size().area()) {
    anchor_ = small;
    still_since_ = now;
  }
  return now - still_since_ >= kStillSeconds || now - doubted_since_ >= kLongestDoubt;
}

// A small turn is absorbed like shake, but leaves a strip of the frame that the model does not cover. Starting afresh
// mends that. It would also take in any object in view, so it waits for a while for an empty scene.
bool SceneWatch::has_turned(const Observation& seen, double now) {
  if (!seen.shift || std::abs(seen.shift.x - shift_.x) + std::abs(seen.shift.y - shift_.y) > 1 || !shift_) {
    shift_ = seen.shift;
    shifted_since_ = now;
  }
  return now - shifted_since_ >= (seen.coverage < 0.001F ? kStillSeconds : 6 * kLongestDoubt);
}

}  // namespace rpca
