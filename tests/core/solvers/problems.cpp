#include "problems.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace rpca::test {

Planted low_rank_plus_sparse(std::size_t rows, std::size_t cols, int rank, double share, unsigned seed) {
  std::mt19937 random{seed};
  std::normal_distribution<float> normal;
  Matrix low_rank{rows, cols};
  std::vector<float> right(cols);
  for (int k = 0; k < rank; ++k) {
    for (float& value : right) value = normal(random);
    for (std::size_t i = 0; i < rows; ++i) {
      const float left = normal(random);
      for (std::size_t j = 0; j < cols; ++j) low_rank(i, j) += left * right[j];
    }
  }
  Matrix data = low_rank;
  std::bernoulli_distribution hit{share};
  for (float& value : data.values()) {
    if (!hit(random)) continue;
    const float sign = normal(random);
    value += std::copysign(5 + 3 * std::abs(normal(random)), sign);
  }
  return {low_rank, data};
}

Planted video_like(std::size_t pixels, std::size_t frames, unsigned seed) {
  std::mt19937 random{seed};
  std::uniform_real_distribution<float> level{60, 200};
  std::uniform_real_distribution<float> noise{-1, 1};
  Planted scene{{pixels, frames}, {pixels, frames}};
  for (std::size_t i = 0; i < pixels; ++i) {
    const float still = level(random);
    for (std::size_t j = 0; j < frames; ++j) {
      scene.low_rank(i, j) = still * (1 + 0.05F * std::sin(static_cast<float>(j)));
      const bool covered = (i + j * pixels / frames) % pixels < pixels / 10;
      scene.data(i, j) = covered ? 130 + 120 * noise(random) : scene.low_rank(i, j) + noise(random);
    }
  }
  return scene;
}

void ruin(Matrix& data, const std::vector<std::size_t>& columns, float deviation) {
  std::mt19937 random{static_cast<unsigned>(data.rows())};
  std::normal_distribution<float> normal{0, deviation};
  for (const std::size_t j : columns) {
    for (std::size_t i = 0; i < data.rows(); ++i) data(i, j) = normal(random);
  }
}

Matrix filled(std::size_t rows, std::size_t cols, float value) {
  Matrix matrix{rows, cols};
  std::ranges::fill(matrix.values(), value);
  return matrix;
}

Matrix times(Matrix matrix, float factor) {
  for (float& value : matrix.values()) value *= factor;
  return matrix;
}

Matrix column(const Matrix& matrix, std::size_t col) {
  Matrix one{matrix.rows(), 1};
  for (std::size_t i = 0; i < matrix.rows(); ++i) one(i, 0) = matrix(i, col);
  return one;
}

namespace {

// The sum of |found - truth|^power; infinite if the shapes differ.
double distance(const Matrix& found, const Matrix& truth, int power) {
  if (found.rows() != truth.rows() || found.cols() != truth.cols()) return std::numeric_limits<double>::infinity();
  const float* a = found.values().data();
  const float* b = truth.values().data();
  double sum = 0;
  for (std::size_t i = truth.values().size(); i-- > 0;) sum += std::pow(std::abs(double{a[i]} - b[i]), power);
  return sum;
}

}  // namespace

double relative_error(const Matrix& found, const Matrix& truth) {
  return std::sqrt(distance(found, truth, 2) / distance({truth.rows(), truth.cols()}, truth, 2));
}

double mean_error(const Matrix& found, const Matrix& truth) {
  return distance(found, truth, 1) / static_cast<double>(truth.values().size());
}

bool same_bytes(const Matrix& a, const Matrix& b) {
  return std::ranges::equal(std::as_bytes(a.values()), std::as_bytes(b.values()));
}

SolverOptions options_for(Method method) {
  SolverOptions options;
  options.method = method;
  return options;
}

}  // namespace rpca::test
