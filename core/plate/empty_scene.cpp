#include "plate/empty_scene.hpp"

#include <opencv2/imgproc.hpp>

#include "linalg/quantile.hpp"
#include "parallel/tasks.hpp"
#include "plate/fusion.hpp"
#include "plate/median.hpp"
#include "plate/patchwork.hpp"
#include "plate/support.hpp"
#include "video/reducer.hpp"

namespace rpca {
namespace {

// Witnesses show the same thing up to about this distance. More takes away more noise, and lets in more shadows.
constexpr int kSameThingLevels = 25;
// How often the scene spreads from where it has been found to what is left of an object.
constexpr int kSpreadRounds = 2;

// The median of the witnesses that look like `grid`, which takes away the noise and the seams of a patchwork.
Frame smoothed(const Geometry& geometry, std::span<const Witness> witnesses, const Frame& grid) {
  return median_grid(geometry, witnesses, likenesses(witnesses, grid, kSameThingLevels));
}

Frame glimpsed_over(const Frame& grid, const Witness& glimpses, const cv::Mat1s& scores) {
  Frame glimpsed{grid.format(), grid.view()};
  copy_cells(glimpses.grid(), scores > 0, glimpsed);
  return glimpsed;
}

// Starts from the median, and offers it one rival after another. The glimpses join the `witnesses`.
Frame choose_grid(const Geometry& geometry, std::vector<Witness>& witnesses, const Glimpses& glimpses) {
  const std::size_t shot_count = witnesses.size();
  Frame median = median_grid(geometry, witnesses);
  const Patchwork patchwork = stillest_patchwork(witnesses);
  Frame stillest = smoothed(geometry, witnesses, patchwork.grid);
  if (glimpses.frames > 0) witnesses.push_back(witness_of(geometry, glimpses.picture, stillest, witnesses));
  const std::span<const Witness> shots{witnesses.data(), shot_count};

  const SupportMeter support{witnesses, patchwork, glimpses};
  const auto guess = [&](Frame grid) { return Guess{support.measure(grid), std::move(grid)}; };
  Guess best = guess(std::move(median));
  fuse(best, guess(std::move(stillest)));
  if (glimpses.frames > 0) fuse(best, guess(glimpsed_over(best.grid, witnesses.back(), glimpses.scores)));
  // A shot that shows the scene where someone's body was most likely shows it where a foot is left, too.
  for (int round = 0; round < kSpreadRounds; ++round) {
    const Frame nearest = widely_best_patchwork(shots, likenesses(shots, best.grid, kSameThingLevels));
    if (!fuse(best, guess(smoothed(geometry, shots, nearest)))) break;
  }
  return std::move(best.grid);
}

// Part of a weight changes slowly from cell to cell, or what is left of a crowd would be a mosaic of cells.
std::vector<cv::Mat1b> final_weights(std::span<const Witness> witnesses, const Frame& grid) {
  constexpr int kBlurSide = 7;
  // What is left to a witness that is alike all around a cell, but not at it.
  constexpr double kUnlikeShare = 0.4;
  std::vector<cv::Mat1b> weights = likenesses(witnesses, grid, kSameThingLevels);
  run_tasks(weights.size(), [&](std::size_t j) {
    cv::Mat1b around;
    cv::blur(weights[j], around, {kBlurSide, kBlurSide});
    weights[j].convertTo(weights[j], CV_8U, 1 - kUnlikeShare, kUnlikeShare * UINT8_MAX);
    cv::multiply(weights[j], around, weights[j], 1.0 / UINT8_MAX);
  });
  return weights;
}

bool is_mostly_hidden(std::span<const cv::Mat1b> weights) {
  constexpr float kLeastShown = 0.25F;
  std::vector<float> shown;
  for (const cv::Mat1b& weight : weights) shown.push_back(static_cast<float>(cv::mean(weight)[0] / UINT8_MAX));
  return median_of(shown) < kLeastShown;
}

}  // namespace

EmptyScene find_empty_scene(const Geometry& geometry, std::span<const Shot> shots, const Glimpses& glimpses) {
  std::vector<Witness> witnesses = witnesses_of(geometry, shots);
  const Frame grid = choose_grid(geometry, witnesses, glimpses);
  const std::vector<cv::Mat1b> weights = final_weights(witnesses, grid);
  Pyramid picture{median_picture(geometry, witnesses, weights), Frame{geometry.grid.format()}};
  Reducer{geometry.full, geometry.full.cell()}(picture.full.view(), picture.grid.view());
  return {std::move(picture), is_mostly_hidden(weights)};
}

}  // namespace rpca
