#include "solvers/consensus.hpp"

namespace rpca::solvers {

Consensus::Consensus(const Problem& problem, double default_lambda)
    : problem_{problem},
      lambda_{problem.options.lambda.value_or(default_lambda) * problem.l1_unit()},
      spectral_norm_{linalg::spectral_norm(problem.tiling, problem.x)},
      shrinkage_{problem.tiling},
      low_rank_{problem.tiling.zeros()},
      sparse_multiplier_{problem.tiling.zeros()},
      low_rank_multiplier_{problem.tiling.zeros()},
      sparse_wish_{problem.tiling.scratch()},
      low_rank_wish_{problem.tiling.scratch()},
      wishes_{problem.tiling.scratch()},
      next_{problem.tiling.scratch()} {}

StepResult Consensus::step(Penalty penalty, const std::function<void(const Round&)>& compromise) {
  last_ = penalty;
  shrinkage_.prepare({.weight = 1 / penalty.mu});
  const double gap = problem_.tiling.sum([&](std::size_t share, std::size_t t) {
    const kernels::Wishes wishes{sparse_wish_[share].data(), low_rank_wish_[share].data(), sparse_multiplier_[t].data(),
                                 low_rank_multiplier_[t].data()};
    kernels::combine(1, low_rank_[t].data(), 1, wishes.low_rank_multiplier, next_[share].flat());
    shrinkage_.apply(share, next_[share], low_rank_wish_[share]);
    kernels::gather_wishes(problem_.x[t].data(), low_rank_[t].data(), wishes, penalty.threshold(lambda_),
                           wishes_[share].flat());
    compromise({share, t, low_rank_[t], wishes_[share], next_[share]});
    const double squares = kernels::settle_wishes(next_[share].data(), wishes, penalty.decay(), low_rank_[t].flat());
    shrinkage_.gather(share, low_rank_wish_[share]);
    return squares;
  });
  return {std::sqrt(gap) / problem_.norm, shrinkage_.rank(problem_.resolution())};
}

Parts Consensus::finish(const SolverSummary& summary, Matrix graph) {
  problem_.tiling.for_each([&](std::size_t, std::size_t t) {
    kernels::sparse_part(problem_.x[t].data(), low_rank_[t].data(), sparse_multiplier_[t].data(),
                         {last_.next_threshold(lambda_)}, sparse_multiplier_[t].flat());
  });
  return {std::move(low_rank_), std::move(sparse_multiplier_), std::move(graph), summary};
}

}  // namespace rpca::solvers
