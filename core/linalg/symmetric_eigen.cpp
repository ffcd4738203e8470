#include "linalg/symmetric_eigen.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace rpca::linalg {
namespace {

// Eigen finds every pair, and is built for the baseline CPU. With it, `rpca decompose` takes up to 1.5 times as long
// at this size, 2.1 times at 128, 3.5 times at 400 and 6 times at 600.
constexpr std::size_t kLargeEigenproblem = 64;

// No eigenvalue exceeds the Frobenius norm. That settles a solver's first iterations, whose threshold is high.
bool norm_is_below(Rows<const double> matrix, double bound) {
  double squares = 0;
  for (std::size_t i = 0; i < matrix.rows && std::sqrt(squares) < bound; ++i) {
    squares +=
        2 * std::transform_reduce(matrix.row(i), matrix.row(i) + i, matrix.row(i), 0.0) + matrix(i, i) * matrix(i, i);
  }
  return std::sqrt(squares) < bound;
}

void solve_small(Rows<const double> matrix, double floor, std::size_t at_least, Eigenpairs& found) {
  const auto n = static_cast<Eigen::Index>(matrix.rows);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver{Eigen::MatrixXd::NullaryExpr(n, n, matrix)};
  const auto values = solver.eigenvalues().reverse();
  const auto count = std::clamp<Eigen::Index>(at_least, (values.array() > floor).count(), n);
  found.values.assign(values.begin(), values.begin() + count);
  found.vectors.reset(n, count);
  found.vectors.fill(solver.eigenvectors().rowwise().reverse());
}

}  // namespace

void SymmetricEigen::compute(Rows<const double> matrix, double floor, std::size_t at_least) {
  if (at_least == 0 && norm_is_below(matrix, floor)) {
    found_.values.clear();
    found_.vectors.reset(matrix.rows, 0);
  } else if (matrix.rows < kLargeEigenproblem) {
    solve_small(matrix, floor, at_least, found_);
  } else {
    large_solver_.solve(matrix, floor, at_least, found_);
  }
}

}  // namespace rpca::linalg
