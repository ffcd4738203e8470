#pragma once

#include <cstddef>
#include <vector>

#include "rpca/solver.hpp"

namespace rpca::test {

/// A matrix whose parts are known.
struct Planted {
  Matrix low_rank;
  Matrix data;
};

/// Gaussian factors, with a share of the values replaced by gross errors.
[[nodiscard]] Planted low_rank_plus_sparse(std::size_t rows, std::size_t cols, int rank, double share, unsigned seed);

/// Grey levels: a still scene whose light varies, with a little noise and a bar that moves across it.
[[nodiscard]] Planted video_like(std::size_t pixels, std::size_t frames, unsigned seed);

/// Replaces whole columns by noise of the given deviation.
void ruin(Matrix& data, const std::vector<std::size_t>& columns, float deviation);

[[nodiscard]] Matrix filled(std::size_t rows, std::size_t cols, float value);
[[nodiscard]] Matrix times(Matrix matrix, float factor);
[[nodiscard]] Matrix column(const Matrix& matrix, std::size_t col);

/// |found - truth| / |truth|, in the Frobenius norm.
[[nodiscard]] double relative_error(const Matrix& found, const Matrix& truth);
[[nodiscard]] double mean_error(const Matrix& found, const Matrix& truth);
[[nodiscard]] bool same_bytes(const Matrix& a, const Matrix& b);

[[nodiscard]] SolverOptions options_for(Method method);

}  // namespace rpca::test
