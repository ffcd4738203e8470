#pragma once

#include <span>

#include "linalg/block.hpp"
#include "linalg/partial_eigen.hpp"

namespace rpca::linalg {

/// The largest eigenvalues of a symmetric matrix and their vectors.
class SymmetricEigen {
 public:
  /// Finds all values above `floor`, and the `at_least` largest in any case. Reads the lower triangle only.
  void compute(Rows<const double> matrix, double floor, std::size_t at_least);

  /// Largest first.
  [[nodiscard]] std::span<const double> values() const { return found_.values; }

  /// One column for each of values().
  [[nodiscard]] const Block<double>& vectors() const { return found_.vectors; }

 private:
  PartialEigenSolver large_solver_;
  Eigenpairs found_;
};

}  // namespace rpca::linalg
