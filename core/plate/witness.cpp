#include "plate/witness.hpp"

#include <cmath>
#include <opencv2/core.hpp>

#include "image/grid.hpp"
#include "kernels/plate.hpp"
#include "linalg/quantile.hpp"
#include "parallel/tasks.hpp"
#include "plate/distance.hpp"

namespace rpca {
namespace {

// A long window has shots to spare, and comparing all pairs of them would take long.
constexpr std::size_t kMostWitnesses = 96;
static_assert(kMostWitnesses < kernels::kMostMedianSamples);

std::vector<cv::Mat1b> coarse_planes(const Frame& grid) {
  constexpr int kMostSquares = 2500;
  constexpr int kWidestSquare = 16;
  int side = 2;
  while (side < kWidestSquare && squares_of(size_of(grid.format()), side).area() > kMostSquares) side *= 2;
  std::vector<cv::Mat1b> planes(grid.format().pixel->plane_count());
  for (int c = 0; cv::Mat1b & plane : planes) shrink(plane_of(grid, c++), side, plane);
  return planes;
}

// How much brighter `shot` is than `reference`: the ratio that most patches share, or 1 if there is none.
float exposure_ratio(const Frame& shot, const Frame& reference, int black) {
  constexpr int kBinsPerDoubling = 48;
  constexpr int kMiddle = 2 * kBinsPerDoubling;
  constexpr int kLeastLevel = 8;
  // A square whose colour is further off than this shows something else, however plain both are.
  constexpr double kMostTint = 10;
  const std::vector<cv::Mat1b> shown = coarse_planes(shot);
  const std::vector<cv::Mat1b> known = coarse_planes(reference);
  const int squares = shown[0].size().area();
  std::array<int, 2 * kMiddle> counts{};
  for (int i = 0; i < squares; ++i) {
    if (std::min(shown[0](i), known[0](i)) < black + kLeastLevel) continue;
    const double ratio = static_cast<double>(shown[0](i) - black) / (known[0](i) - black);
    double tint = 0;
    for (std::size_t c = 1; c < shown.size(); ++c) tint += std::abs(shown[c](i) - 128 - ratio * (known[c](i) - 128));
    const int bin = kMiddle + cvRound(kBinsPerDoubling * std::log2(ratio));
    if (tint <= kMostTint * std::max(ratio, 1.0) && bin >= 0 && bin < 2 * kMiddle) ++counts[bin];
  }
  const auto around = [&](int bin) { return counts[bin - 1] + 2 * counts[bin] + counts[bin + 1]; };
  int best = kMiddle;
  for (int bin = 1; bin + 1 < 2 * kMiddle; ++bin) best = around(bin) > around(best) ? bin : best;
  if (3 * around(best) <= squares) return 1;
  const float lean =
      static_cast<float>(counts[best + 1] - counts[best - 1]) / static_cast<float>(around(best) - counts[best]);
  return std::exp2((static_cast<float>(best - kMiddle) + lean) / kBinsPerDoubling);
}

Witness relit_witness(const Geometry& geometry, const Pyramid& picture, float gain) {
  // Shadows and objects can lead the measurement this far astray.
  constexpr float kLeastChange = 0.03F;
  if (std::abs(gain - 1) < kLeastChange) return {&picture, 1, {}, {}};
  Witness witness{&picture, gain, Frame{geometry.grid.format()}, {}};
  for (int c = 0; c < geometry.grid.plane_count(); ++c) {
    cv::Mat1b plane = plane_of(witness.relit_grid, c);
    plane_of(picture.grid, c).convertTo(plane, CV_8U, gain, geometry.grid.centre()[c] * (1.0 - gain));
  }
  return witness;
}

}  // namespace

std::vector<Witness> witnesses_of(const Geometry& geometry, std::span<const Shot> shots) {
  const cv::Mat1b unknown_motion(size_of(geometry.grid.format()), UINT8_MAX);
  const auto motion_of = [&](const Shot& shot) { return shot.motion.empty() ? unknown_motion : shot.motion; };
  const Shot& stillest =
      *std::ranges::min_element(shots, {}, [&](const Shot& shot) { return cv::sum(motion_of(shot))[0]; });

  const std::size_t count = std::min(shots.size(), kMostWitnesses);
  const auto chosen = [&](std::size_t j) -> const Shot& { return shots[j * shots.size() / count]; };
  std::vector<float> exposures(count);
  for (std::size_t j = 0; j < count; ++j) {
    exposures[j] = exposure_ratio(chosen(j).picture.grid, stillest.picture.grid, geometry.grid.centre()[0]);
  }
  std::vector<float> shuffled = exposures;
  const float middle = median_of(shuffled);

  std::vector<Witness> witnesses(count);
  for (std::size_t j = 0; j < count; ++j) {
    witnesses[j] = relit_witness(geometry, chosen(j).picture, middle / exposures[j]);
    witnesses[j].motion = motion_of(chosen(j));
  }
  return witnesses;
}

Witness witness_of(const Geometry& geometry, const Pyramid& picture, const Frame& reference,
                   std::span<const Witness> others) {
  const float gain = 1 / exposure_ratio(picture.grid, reference, geometry.grid.centre()[0]);
  const auto [least, greatest] = std::ranges::minmax_element(others, {}, &Witness::gain);
  return relit_witness(geometry, picture, std::clamp(gain, least->gain, greatest->gain));
}

std::vector<cv::Mat1b> likenesses(std::span<const Witness> witnesses, const Frame& grid, int levels) {
  constexpr int kSteepness = 5;
  std::array<std::uint8_t, UINT8_MAX + 1> at_distance{};
  for (int distance = 0; std::uint8_t& likeness : at_distance) {
    const double off = static_cast<double>(distance++) / levels;
    likeness = cv::saturate_cast<std::uint8_t>(UINT8_MAX / (1 + std::pow(off, kSteepness)));
  }
  std::vector<cv::Mat1b> alike(witnesses.size());
  run_tasks(alike.size(), [&](std::size_t j) {
    const cv::Mat1b distance = cell_distance(witnesses[j].grid(), grid);
    // One cell can match by chance, but hardly its neighbours too.
    alike[j] = cv::max(pooled(distance), distance);
    const std::span cells{alike[j].data, alike[j].total()};
    std::ranges::transform(cells, cells.begin(), [&](std::uint8_t cell) { return at_distance[cell]; });
  });
  return alike;
}

}  // namespace rpca
