// Robust PCA via optimal mean (Shi, Nie, Lai and Guo 2018): min |X - b 1' - A|_2,1 + gamma |A|_Sp^p.
// The model is the paper's. The algorithm is derived from it by ALM, and may differ from the paper's own.

#include "linalg/spectrum.hpp"
#include "solvers/column_space.hpp"

namespace rpca::solvers {

Parts solve_columnwise_rpom(const Problem& problem) {
  const SolverOptions& options = problem.options;
  const double gamma = options.gamma.value_or(2 * std::pow(problem.crowding(), 1 - options.p / 2));
  const ColumnSpace space{problem};
  const Tile& x = space.coordinates();
  Tile low_rank{x.rows(), x.cols()};  // b 1' + A
  Tile sparse = low_rank;
  Tile multiplier = low_rank;
  Tile target = x;
  linalg::Shrinkage shrinkage{space.tiling(), options.mean};

  const SolverSummary summary =
      iterate(options, first_penalty(space.singular_values().front()), {1.1}, [&](Penalty penalty) {
        shrinkage.shrink(target, {gamma / penalty.mu, options.p}, low_rank);
        kernels::combine(1, x.data(), -1, low_rank.data(), target.flat());
        kernels::combine(1, target.data(), 1, multiplier.data(), sparse.flat());
        shrink_columns(sparse, 1 / penalty.mu);
        const double gap = kernels::combine(1, target.data(), -1, sparse.data(), target.flat());
        kernels::combine(penalty.decay(), multiplier.data(), penalty.decay(), target.data(), multiplier.flat());
        kernels::combine(1, x.data(), -1, sparse.data(), target.flat());
        kernels::combine(1, target.data(), 1, multiplier.data(), target.flat());
        return StepResult{std::sqrt(gap) / problem.norm, shrinkage.rank(problem.resolution()) + (options.mean ? 1 : 0)};
      });
  return space.expand(low_rank, sparse, summary, {});
}

}  // namespace rpca::solvers
