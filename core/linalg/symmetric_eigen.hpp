#pragma once

#include <span>
#include <vector>

#include "linalg/block.hpp"

namespace rpca::linalg {

/// The largest eigenvalues of a symmetric matrix and their vectors, by Householder reduction and implicit QR steps.
///
/// A solver needs this once or twice in every iteration, and mostly for a few values only. So unlike a general
/// library's, this one stops when the values that remain are too small to matter, and it records its rotations and
/// plays them back on just the vectors that are wanted.
class SymmetricEigen {
 public:
  /// Finds all values above `floor`, and the `at_least` largest in any case. Reads the lower triangle only.
  void compute(Rows<const double> matrix, double floor, std::size_t at_least);

  /// Largest first.
  [[nodiscard]] std::span<const double> values() const { return values_; }

  /// One column for each of values().
  [[nodiscard]] const Block<double>& vectors() const { return vectors_; }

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
  std::vector<double> values_;
  Block<double> vectors_;
};

}  // namespace rpca::linalg
