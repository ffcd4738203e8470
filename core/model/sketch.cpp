#include "model/sketch.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/quantile.hpp"
#include "linalg/symmetric_eigen.hpp"
#include "solvers/window_solver.hpp"

namespace rpca {
namespace {

// Roberts' R2 sequence: even cover for any count, with no rows or columns that a pattern could line up with.
cv::Point spread_point(std::size_t index, const VideoFormat& format) {
  const auto along = [&](double step, int length) {
    return static_cast<int>(std::fmod(0.5 + step * static_cast<double>(index), 1.0) * length);
  };
  return {along(0.7548776662466927, format.width), along(0.5698402909980532, format.height)};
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

Matrix sketch(const Layout& layout, std::span<const Sample* const> samples, int pixels) {
  const VideoFormat& format = layout.format();
  const bool all = pixels == 0 || pixels >= format.width * format.height;
  Matrix values(all ? format.width * format.height : pixels, samples.size());
  for (std::size_t row = 0; row < values.rows(); ++row) {
    const int index = static_cast<int>(row);
    const cv::Point at = all ? cv::Point{index % format.width, index / format.width} : spread_point(row, format);
    for (std::size_t j = 0; j < samples.size(); ++j) {
      values(row, j) = layout.brightness(samples[j]->picture.full.view(), at.x, at.y);
    }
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
