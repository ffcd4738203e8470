#include "plate/empty_scene.hpp"

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "detect/analyser.hpp"
#include "image/grid.hpp"
#include "linalg/quantile.hpp"
#include "parallel/tasks.hpp"

namespace rpca {
namespace {

// Sides, in patches, of the squares over which things are averaged. Motion reaches furthest, so that a person who only
// sways has no still middle.
constexpr int kMotionSide = 7;
constexpr int kLikenessSide = 3;
constexpr int kScoreSide = 5;
// Shots agree up to about this many levels more than the stillest ones differ from their neighbours.
constexpr float kAgreementLevels = 6;

cv::Mat1f spread_over(const cv::Mat& patches, int side) {
  cv::Mat1f mean;
  cv::boxFilter(patches, mean, CV_32F, {side, side});
  return mean;
}

struct Stillness {
  std::vector<cv::Mat1f> votes;  // 1 for the stillest shot at each patch
  cv::Mat1f least_motion;
};

Stillness weigh_stillness(std::span<const Shot> shots, cv::Size patches) {
  constexpr float kUnknownMotion = 255;
  Stillness stillness{{}, cv::Mat1f(patches)};
  for (const Shot& shot : shots) {
    stillness.votes.push_back(shot.motion.empty() ? cv::Mat1f(patches, kUnknownMotion)
                                                  : spread_over(shot.motion, kMotionSide));
  }
  std::vector<float> motions(shots.size());
  for (int i = 0; i < patches.area(); ++i) {
    std::ranges::transform(stillness.votes, motions.begin(), [&](const cv::Mat1f& motion) { return motion[0][i]; });
    // Not the very least, so that one freak cannot outvote all others.
    const float low = stillness.least_motion[0][i] = quantile_of(motions, 0.08);
    for (cv::Mat1f& vote : stillness.votes) {
      const float calm = std::min((low + 1) / (vote[0][i] + 1), 1.0F);
      vote[0][i] = calm * calm * calm;
    }
  }
  return stillness;
}

// How much brighter `shot` is than `reference`: the ratio that most patches share, or 1 if there is none.
float exposure_ratio(const Frame& shot, const Frame& reference, int black) {
  constexpr int kBinsPerDoubling = 48;
  constexpr int kMiddle = 2 * kBinsPerDoubling;
  constexpr int kLeastLevel = 8;
  cv::Mat1b shown;
  cv::Mat1b known;
  shrink(plane_of(shot), 2 * kPatch, shown);
  shrink(plane_of(reference), 2 * kPatch, known);
  std::array<int, 2 * kMiddle> counts{};
  for (int i = 0; i < shown.size().area(); ++i) {
    if (std::min(shown(i), known(i)) < black + kLeastLevel) continue;
    const int bin =
        kMiddle + cvRound(kBinsPerDoubling * std::log2(static_cast<double>(shown(i) - black) / (known(i) - black)));
    if (bin >= 0 && bin < 2 * kMiddle) ++counts[bin];
  }
  const auto around = [&](int bin) { return counts[bin - 1] + 2 * counts[bin] + counts[bin + 1]; };
  int best = kMiddle;
  for (int bin = 1; bin + 1 < 2 * kMiddle; ++bin) best = around(bin) > around(best) ? bin : best;
  if (3 * around(best) <= shown.size().area()) return 1;
  const float lean =
      static_cast<float>(counts[best + 1] - counts[best - 1]) / static_cast<float>(around(best) - counts[best]);
  return std::exp2((static_cast<float>(best - kMiddle) + lean) / kBinsPerDoubling);
}

// For each shot, the votes at each patch of the shots that look the same there.
std::vector<cv::Mat1f> count_votes(std::span<const Frame> grids, const Stillness& stillness) {
  const int count = static_cast<int>(grids.size());
  // A long window has votes to spare, and comparing all pairs would take long.
  constexpr int kMostVoters = 48;
  const int step = (count + kMostVoters - 1) / kMostVoters;
  const cv::Mat1f tolerance = stillness.least_motion + kAgreementLevels;
  std::vector<cv::Mat1f> scores(count);
  for_each_band(count, count * grids[0].format().frame_bytes(), [&](int first, int end) {
    for (int j = first; j < end; ++j) {
      cv::Mat1f score(tolerance.size(), 0.0F);
      for (int voter = 0; voter < count; voter += step) {
        const cv::Mat1f distance = spread_over(patch_distance(grids[j], grids[voter]), kLikenessSide);
        for (int i = 0; i < score.size().area(); ++i) {
          const float off = distance[0][i] / tolerance[0][i];
          score[0][i] += stillness.votes[voter][0][i] / (1 + off * off * off * off);
        }
      }
      scores[j] = spread_over(score, kScoreSide);
    }
  });
  return scores;
}

std::vector<BitMask> winning_cells(std::span<const cv::Mat1f> scores, cv::Size cells) {
  std::vector<BitMask> won(scores.size(), BitMask{cells});
  for (int y = 0; y < scores[0].rows; ++y) {
    for (int x = 0; x < scores[0].cols; ++x) {
      const auto best = std::ranges::max_element(scores, {}, [&](const cv::Mat1f& score) { return score(y, x); });
      won[best - scores.begin()].fill(square_at(x, y, kPatch, cells), true);
    }
  }
  return won;
}

// Averages the shots wherever they show no object against `model`, which takes away the noise and the seams of a
// patchwork. The result is in the middle one of their lights.
Model averaged(const Geometry& geometry, const Model& model, std::span<const Shot> shots) {
  const Noise unknown{size_of(geometry.grid.format())};
  Analyser analyser{geometry};
  std::vector<const Pyramid*> pictures;
  std::vector<BitMask> covered;
  std::vector<float> exposures;
  for (const Shot& shot : shots) {
    const Observation seen = analyser.analyse_alone(shot.picture.full.view(), model, unknown, {});
    if (seen.view.shift || seen.in_doubt()) continue;
    pictures.push_back(&shot.picture);
    covered.push_back(seen.found.covered);
    exposures.push_back(seen.light.lighting.coefficients[0]);
  }
  if (pictures.empty()) return model;
  Factors factors;
  for (const float exposure : exposures) factors.of_sample.push_back({exposure, 0, 0});
  const float middle = std::max(median_of(exposures), 0.1F);
  for (Coefficients& factor : factors.of_sample) factor[0] /= middle;
  factors.from_last[0][0] = middle;
  return {model, pictures, factors, {.cutoff = 30, .least_weight = 0.3F, .hidden = covered}, {}};
}

}  // namespace

Pyramid find_empty_scene(const Geometry& geometry, std::span<const Shot> shots) {
  const cv::Size cells = size_of(geometry.grid.format());
  const Stillness stillness = weigh_stillness(shots, squares_of(cells, kPatch));
  const auto stillest =
      std::ranges::max_element(stillness.votes, {}, [](const cv::Mat1f& vote) { return cv::sum(vote)[0]; });
  const Pyramid& reference = shots[stillest - stillness.votes.begin()].picture;

  std::vector<Lighting> lights;
  std::vector<Frame> grids;
  for (const Shot& shot : shots) {
    const float ratio = exposure_ratio(shot.picture.grid, reference.grid, geometry.grid.centre()[0]);
    lights.push_back({.coefficients = {ratio, 0, 0}, .gain = {}});
    const Frame& grid = grids.emplace_back(geometry.grid.format());
    for (int c = 0; c < geometry.grid.plane_count(); ++c) {
      cv::Mat1b plane = plane_of(grid, c);
      plane_of(shot.picture.grid, c).convertTo(plane, CV_8U, 1 / ratio, geometry.grid.centre()[c] * (1.0 - 1 / ratio));
    }
  }

  const std::vector<BitMask> won = winning_cells(count_votes(grids, stillness), cells);
  Model model{geometry, reference};
  for (std::size_t j = 0; j < shots.size(); ++j) {
    if (won[j].any()) model.adopt(shots[j].picture.full.view(), shots[j].picture.grid.view(), lights[j], won[j]);
  }
  for (int round = 0; round < 2; ++round) model = averaged(geometry, model, shots);
  return model.draw({});
}

}  // namespace rpca
