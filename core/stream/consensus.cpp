#include "stream/consensus.hpp"

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "image/grid.hpp"
#include "stream/model.hpp"
#include "stream/parallel.hpp"
#include "stream/tune.hpp"

namespace rpca {
namespace {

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
    stillness.votes.push_back(shot.motion.empty() ? cv::Mat1f(patches, kUnknownMotion) : spread_over(shot.motion, TUNE(p_mw, 7)));
  }
  std::vector<float> motions(shots.size());
  // Not the very least, so that one freak cannot outvote all others.
  const auto low = motions.begin() + std::ssize(motions) / static_cast<int>(TUNE(p_q, 12));
  for (int i = 0; i < patches.area(); ++i) {
    std::ranges::transform(stillness.votes, motions.begin(), [&](const cv::Mat1f& motion) { return motion[0][i]; });
    std::ranges::nth_element(motions, low);
    stillness.least_motion[0][i] = *low;
    for (cv::Mat1f& vote : stillness.votes) {
      vote[0][i] = std::pow(std::min((*low + TUNE(p_m0, 1)) / (vote[0][i] + TUNE(p_m0, 1)), 1.0F), TUNE(p_pow, 2));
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
    const int bin = kMiddle + cvRound(kBinsPerDoubling * std::log2(static_cast<double>(shown(i) - black) / (known(i) - black)));
    if (bin >= 0 && bin < 2 * kMiddle) ++counts[bin];
  }
  const auto around = [&](int bin) { return counts[bin - 1] + 2 * counts[bin] + counts[bin + 1]; };
  int best = kMiddle;
  for (int bin = 1; bin + 1 < 2 * kMiddle; ++bin) best = around(bin) > around(best) ? bin : best;
  if (TUNE(p_share, 3) * around(best) <= shown.size().area()) return 1;
  const float lean = static_cast<float>(counts[best + 1] - counts[best - 1]) / static_cast<float>(around(best) - counts[best]);
  return std::exp2((static_cast<float>(best - kMiddle) + lean) / kBinsPerDoubling);
}

// For each shot, the votes at each patch of the shots that look the same there.
std::vector<cv::Mat1f> count_votes(std::span<const Frame> grids, const Stillness& stillness) {
  const int count = static_cast<int>(grids.size());
  // A long window has votes to spare, and comparing all pairs would take long.
  constexpr int kMostVoters = 48;
  const int step = (count + kMostVoters - 1) / kMostVoters;
  const cv::Mat1f tolerance = stillness.least_motion * TUNE(p_dk, 1) + TUNE(p_d0, 6);
  std::vector<cv::Mat1f> scores(count);
  for_each_band(count, count * grids[0].format().frame_bytes(), [&](int first, int end) {
    for (int j = first; j < end; ++j) {
      cv::Mat1f score(tolerance.size(), 0.0F);
      for (int voter = 0; voter < count; voter += step) {
        const cv::Mat1f distance = spread_over(patch_distance(grids[j], grids[voter]), TUNE(p_dw, 3));
        for (int i = 0; i < score.size().area(); ++i) {
          const float off = distance[0][i] / tolerance[0][i];
          score[0][i] += stillness.votes[voter][0][i] / (1 + off * off * off * off);
        }
      }
      scores[j] = spread_over(score, TUNE(p_sw, 3));
    }
  });
  return scores;
}

std::vector<BitMask> winning_cells(std::span<const cv::Mat1f> scores, cv::Size cells) {
  std::vector<BitMask> won(scores.size(), BitMask{cells});
  for (int y = 0; y < scores[0].rows; ++y) {
    for (int x = 0; x < scores[0].cols; ++x) {
      const auto best = std::ranges::max_element(scores, {}, [&](const cv::Mat1f& score) { return score(y, x); });
      won[best - scores.begin()].fill(cv::Rect{x * kPatch, y * kPatch, kPatch, kPatch} & cv::Rect{{}, cells}, true);
    }
  }
  return won;
}

}  // namespace

Picture consensus(const Geometry& geometry, std::span<const Shot> shots) {
  const cv::Size cells = size_of(geometry.grid.format());
  const Stillness stillness = weigh_stillness(shots, squares_of(cells, kPatch));
  const auto stillest = std::ranges::max_element(stillness.votes, {}, [](const cv::Mat1f& vote) { return cv::sum(vote)[0]; });
  const Picture& reference = shots[stillest - stillness.votes.begin()].picture;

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

  // The shots that agree with the winner average its noise and the seams between patches away.
  Factors exposures{.of_sample = {}, .from_last = {{{1, 0, 0}}}};
  std::vector<const Picture*> pictures;
  for (std::size_t j = 0; j < shots.size(); ++j) {
    exposures.of_sample.push_back(lights[j].coefficients);
    pictures.push_back(&shots[j].picture);
  }
  for (int round = 0; round < TUNE(p_rounds, 1); ++round) model = Model{model, pictures, exposures, {.cutoff = TUNE(p_cut, 16), .least_weight = 0}, {}};
  std::ranges::sort(exposures.of_sample);
  return model.draw({.coefficients = exposures.of_sample[shots.size() / 2], .gain = {}});
}

}  // namespace rpca
