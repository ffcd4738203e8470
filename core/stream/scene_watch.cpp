#include "stream/scene_watch.hpp"

#include <opencv2/core.hpp>

#include "image/grid.hpp"
#include "stream/model.hpp"
#include "stream/tune.hpp"

namespace rpca {
namespace {

cv::Mat1f block_means(const cv::Mat1b& luma) {
  cv::Mat1f means{blocks_of(luma.size())};
  for (int y = 0; y < means.rows; ++y) {
    for (int x = 0; x < means.cols; ++x) means(y, x) = static_cast<float>(cv::mean(luma(cells_of_block(x, y, luma.size())))[0]);
  }
  return means;
}

}  // namespace

// Flat parts of two scenes often look alike, so the loss of the old scene's texture counts as well as the mask.
bool SceneWatch::in_doubt(const Observation& seen) {
  return seen.coverage > 0.9F || (seen.coverage > 0.02 && std::abs(std::log2(seen.exposure)) > TUNE(sc_exp, 1.3)) || (seen.coverage > TUNE(sc_cov, 0.3) && seen.lost_texture > TUNE(sc_lost, 0.85));
}

bool SceneWatch::is_new_scene(const Observation& seen, double now) {
  constexpr double kStillSeconds = 1;
  constexpr float kStillLevels = 6;
  constexpr double kStillShare = 0.7;
  if (!in_doubt(seen)) {
    anchor_.release();
    return false;
  }
  const cv::Mat1f means = block_means(plane_of(seen.grid));
  if (anchor_.empty() || cv::countNonZero(cv::abs(means - anchor_) < kStillLevels) < kStillShare * static_cast<double>(means.total())) {
    anchor_ = means;
    since_ = now;
  }
  if (now - since_ < kStillSeconds) return false;
  anchor_.release();
  return true;
}

}  // namespace rpca
