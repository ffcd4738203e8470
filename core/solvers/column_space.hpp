#pragma once

#include <vector>

#include "solvers/problem.hpp"

namespace rpca::solvers {

/// The samples in an orthonormal basis of their own span. Schatten norms and the lengths of columns are the same
/// there, so a method that uses nothing else can iterate on a matrix with no more rows than there are samples.
class ColumnSpace {
 public:
  explicit ColumnSpace(const Problem& problem);

  [[nodiscard]] Tiling tiling() const { return {values_.size(), problem_.tiling.cols()}; }
  /// With X = U Sigma V', these are Sigma V' as one tile.
  [[nodiscard]] const Tile& coordinates() const { return coordinates_; }
  [[nodiscard]] const std::vector<double>& singular_values() const { return values_; }

  /// Takes both parts back to the space of the data.
  [[nodiscard]] Parts expand(const Tile& low_rank, const Tile& sparse, const SolverSummary& summary,
                             Matrix graph) const;

 private:
  [[nodiscard]] Tiles expand(const Tile& part) const;

  const Problem& problem_;
  std::vector<double> values_;
  Tile coordinates_;
  Block<float> back_;  // U' if the data is wide, and otherwise inverse(Sigma) V'
};

/// The proximal step of the l2,1 norm: takes `threshold` off the length of each sample.
void shrink_columns(Tile& tile, double threshold);

}  // namespace rpca::solvers
