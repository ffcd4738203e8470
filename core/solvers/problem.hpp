#pragma once

#include <cmath>
#include <functional>

#include "linalg/tiles.hpp"
#include "rpca/solver.hpp"

namespace rpca::solvers {

using linalg::Block;
using linalg::Tile;
using linalg::Tiles;
using linalg::Tiling;

/// Singular values below this are left over from stopping at the tolerance, and do not count towards the rank.
[[nodiscard]] inline double rank_floor(const SolverOptions& options, double norm) {
  return std::min(10 * options.tolerance, 1e-3) * norm;
}

/// The data as the methods see it.
struct Problem {
  const SolverOptions& options;
  Tiling tiling;
  double scale = 1;  ///< data = scale x
  Tiles x;
  double norm = 0;  ///< of x, in the Frobenius norm; never zero
  double peak = 0;  ///< the largest magnitude in x
  Tiles weights{};  ///< of each value in the l1 norm, and 0 for a missing one; none if all are 1. For wrpca only

  [[nodiscard]] double resolution() const { return rank_floor(options, norm); }
  /// Above 1 if there are more samples than rows. Outliers then share their directions, which makes them cheaper to
  /// keep in the low-rank part, so the default weights on whole columns make up for it.
  [[nodiscard]] double crowding() const {
    return std::max(1.0, static_cast<double>(tiling.cols()) / static_cast<double>(tiling.rows()));
  }
  /// The unit of the weights on l1 norms.
  [[nodiscard]] double l1_unit() const { return 1 / std::sqrt(std::max(tiling.rows(), tiling.cols())); }
};

/// A method's answer, in the scale of Problem::x.
struct Parts {
  Tiles low_rank;
  Tiles sparse;
  Matrix graph;
  SolverSummary summary;
};

/// The augmented Lagrangian's penalty in one iteration and in the next.
struct Penalty {
  double mu = 0;
  double next = 0;

  /// Multipliers are kept divided by mu, so they shrink by this from one iteration to the next.
  [[nodiscard]] float decay() const { return static_cast<float>(mu / next); }
  [[nodiscard]] float threshold(double weight) const { return static_cast<float>(weight / mu); }
  [[nodiscard]] float next_threshold(double weight) const { return static_cast<float>(weight / next); }
};

struct StepResult {
  double gap = 0;  ///< relative to the data
  std::size_t rank = 0;
};

/// The papers' fixed start freezes large problems long before the optimum. This one is from Lin, Chen and Ma (2010).
constexpr double first_penalty(double spectral_norm) { return 1.25 / spectral_norm; }

/// How a method's penalty grows unless the options say otherwise.
struct Schedule {
  double rho = 1.5;
  double settled = 0;  ///< below this gap the answer hardly moves any more, so the penalty doubles to end sooner
};

/// The loop of every method: takes steps under a growing penalty until the gap closes.
[[nodiscard]] SolverSummary iterate(const SolverOptions& options, double mu, const Schedule& schedule,
                                    const std::function<StepResult(Penalty)>& step);

[[nodiscard]] Matrix to_matrix(const Block<float>& block);

[[nodiscard]] Parts solve_arpca(const Problem& problem);
[[nodiscard]] Parts solve_rpca(const Problem& problem);
[[nodiscard]] Parts solve_pssv(const Problem& problem);
[[nodiscard]] Parts solve_elementwise_rpom(const Problem& problem);
[[nodiscard]] Parts solve_columnwise_rpom(const Problem& problem);
[[nodiscard]] Parts solve_rpcag(const Problem& problem);
[[nodiscard]] Parts solve_pcps(const Problem& problem, const Matrix& data);
[[nodiscard]] Parts solve_lrr(const Problem& problem);
/// `knee` is as in SchattenPenalty.
[[nodiscard]] Parts solve_weighted_pursuit(const Problem& problem, double knee);

/// The rounds of SolverOptions::refits.
[[nodiscard]] Parts run_refits(const Problem& problem, Parts parts);

}  // namespace rpca::solvers
