#pragma once

#include <vector>

#include "linalg/block.hpp"

namespace rpca::linalg {

struct Eigenpairs {
  std::vector<double> values;  ///< largest first
  Block<double> vectors;       ///< one column for each
};

/// SymmetricEigen's way with large matrices: Householder reduction and implicit QR steps.
///
/// The solvers mostly need a few values only. So unlike a general library's, this one stops when the values that remain
/// are too small to matter, and it records its rotations and plays them back on just the vectors that are wanted.
class PartialEigenSolver {
 public:
  /// As SymmetricEigen::compute().
  void solve(Rows<const double> matrix, double floor, std::size_t at_least, Eigenpairs& found);

 private:
  struct Sweep {
    std::size_t first_row = 0;
    std::size_t first_rotation = 0;
    std::size_t count = 0;
  };

  void reduce(Rows<const double> matrix);
  void make_reflector(std::size_t row);
  /// Returns the first row whose diagonal value is an eigenvalue.
  std::size_t diagonalize(double floor, std::size_t at_least);
  void sweep(std::size_t first, std::size_t last);
  [[nodiscard]] bool all_below(double bound, std::size_t rows) const;
  void play_back(Rows<double> vectors) const;

  Block<double> work_;
  Block<double> reflectors_;  // row i clears row i of the matrix, left of its subdiagonal
  Block<double> scratch_;
  std::vector<double> diagonal_;
  std::vector<double> coupling_;  // between rows i and i + 1
  std::vector<kernels::Rotation> rotations_;
  std::vector<Sweep> sweeps_;
};

}  // namespace rpca::linalg
