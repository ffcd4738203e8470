#include "model/sketch.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <opencv2/core.hpp>

#include "image/grid.hpp"
#include "linalg/quantile.hpp"
#include "linalg/symmetric_eigen.hpp"
#include "solvers/window_solver.hpp"

namespace rpca {
namespace {

// Roberts' R2 sequence: even cover for any count, with no rows or columns that a pattern could line up with.
cv::Point spread_point(std::size_t index, cv::Size size) {
  const auto along = [&](double step, int length) {
    return static_cast<int>(std::fmod(0.5 + step * static_cast<double>(index), 1.0) * length);
  };
  return {along(0.7548776662466927, size.width), along(0.5698402909980532, size.height)};
}

// Each row of a low-rank matrix is a mix of the same few factors, so some rows tell them as well as all do.
linalg::Block<double> mean_gram(const Matrix& low_rank) {
  constexpr std::size_t kMostRows = 1024;
  const std::size_t step = linalg::divide_up(low_rank.rows(), kMostRows) | 1U;
  const auto rows = static_cast<double>(linalg::divide_up(low_rank.rows(), step));
  linalg::Block<double> gram{low_rank.cols(), low_rank.cols()};
  for (std::size_t row = 0; row < low_rank.rows(); row += step) {
    for (std::size_t i = 0; i < gram.rows(); ++i) {
      const double share = low_rank(row, i) / rows;
      for (std::size_t j = 0; j < gram.cols(); ++j) gram(i, j) += share * low_rank(row, j);
    }
  }
  return gram;
}

}  // namespace

std::vector<cv::Rect> find_lively_blocks(const Layout& layout, std::span<const Sample* const> samples) {
  // In cells: so many that leaves and water average out.
  constexpr int kSide = 8;
  // A lively block's brightest and darkest samples, but for this share of each, are this many levels apart.
  constexpr double kFreakShare = 0.15;
  constexpr float kLivelyLevels = 6;
  const auto black = static_cast<float>(black_of(samples[0]->picture.grid.format()));
  std::vector<cv::Mat1b> means(samples.size());
  std::vector<float> light(samples.size());
  for (std::size_t j = 0; j < samples.size(); ++j) {
    shrink(plane_of(samples[j]->picture.grid), kSide, means[j]);
    light[j] = std::max(static_cast<float>(cv::mean(means[j])[0]) - black, 1.0F);
  }
  const float usual = std::accumulate(light.begin(), light.end(), 0.0F) / static_cast<float>(light.size());
  std::vector<cv::Rect> lively;
  std::vector<float> levels(samples.size());
  for (int i = 0; i < means[0].size().area(); ++i) {
    for (std::size_t j = 0; j < samples.size(); ++j)
      levels[j] = (static_cast<float>(means[j](i)) - black) * usual / light[j];
    const float dark = quantile_of(levels, kFreakShare);
    if (quantile_of(levels, 1 - kFreakShare) - dark < kLivelyLevels) continue;
    lively.push_back(square_at(i % means[0].cols, i / means[0].cols, kSide * layout.cell(), size_of(layout.format())));
  }
  return lively;
}

Matrix sketch(const Layout& layout, std::span<const Sample* const> samples, int pixels,
              std::span<const cv::Rect> lively) {
  const VideoFormat& format = layout.format();
  const bool all = pixels == 0 || pixels >= format.width * format.height;
  Matrix values(all ? format.width * format.height : pixels, samples.size());
  constexpr std::size_t kPixelsPerLivelyBlock = 4;
  const std::size_t spared = all ? 0 : std::min(values.rows() / 2, kPixelsPerLivelyBlock * lively.size());
  std::vector<cv::Point> places(values.rows());
  for (std::size_t row = 0; row < values.rows(); ++row) {
    const int index = static_cast<int>(row);
    places[row] = all ? cv::Point{index % format.width, index / format.width} : spread_point(row, size_of(format));
    if (row < spared) {
      const cv::Rect block = lively[row * lively.size() / spared];
      places[row] = block.tl() + spread_point(row, block.size());
    }
  }
  for (std::size_t j = 0; j < samples.size(); ++j) {
    const std::vector<float> column = layout.brightness(samples[j]->picture.full.view(), places);
    for (std::size_t row = 0; row < values.rows(); ++row) values(row, j) = column[row];
  }
  return values;
}

std::vector<bool> find_outliers(const Matrix& sketch, const std::stop_token& stop) {
  constexpr std::size_t kLeastSamples = 5;
  std::vector<bool> outliers(sketch.cols());
  if (sketch.cols() < kLeastSamples) return outliers;
  const std::vector<float> scores = window_outlier_scores(sketch, stop);
  std::vector<float> shuffled = scores;
  constexpr float kTimesUsual = 3;
  constexpr float kSpareLevels = 8;
  const float limit = kTimesUsual * median_of(shuffled) + kSpareLevels;
  for (std::size_t j = 0; j < scores.size(); ++j) outliers[j] = scores[j] > limit;
  return outliers;
}

Factors temporal_factors(const Matrix& low_rank, std::span<const Sample* const> samples) {
  const std::size_t count = samples.size();
  // A factor earns its cost if it moves the background by this many levels, as a root mean square.
  constexpr double kLeastLevels = 1;
  const double least = kLeastLevels * kLeastLevels * static_cast<double>(count);
  linalg::SymmetricEigen eigen;
  const linalg::Block<double> gram = mean_gram(low_rank);
  eigen.compute(gram.view(), least, 1);
  const bool dark = eigen.values()[0] <= least;

  // Each factor needs a few samples of its own, or it would fit whatever one of them holds.
  constexpr std::size_t kSamplesPerFactor = 6;
  const std::size_t most = dark ? 1 : std::clamp<std::size_t>(count / kSamplesPerFactor, 1, kMaxRank);
  Factors factors{.rank = static_cast<int>(std::min(eigen.values().size(), most)),
                  .of_sample = std::vector<Coefficients>(count)};
  for (int k = 0; k < factors.rank; ++k) {
    const auto vector = [&](std::size_t j) { return dark ? 1 : eigen.vectors()(j, k); };
    double peak = 0;
    for (std::size_t j = 0; j < count; ++j) peak = std::abs(vector(j)) > std::abs(peak) ? vector(j) : peak;
    // A peak of 1 keeps the basis within the range of its fixed-point numbers.
    float energy = 0;
    for (std::size_t j = 0; j < count; ++j) {
      const auto factor = static_cast<float>(vector(j) / peak);
      factors.of_sample[j][k] = factor;
      energy += factor * factor;
      for (int last = 0; last < kMaxRank; ++last) factors.from_last[k][last] += factor * samples[j]->coefficients[last];
    }
    for (float& share : factors.from_last[k]) share /= energy;
  }
  return factors;
}

}  // namespace rpca
