// Principal component pursuit, min penalty(D) + lambda |E|_1 with X = D + E, by inexact ALM (Lin, Chen and Ma 2010).
// RPCA, PSSV and element-wise RPOM differ only in their penalty on the singular values of D.

#include "linalg/spectrum.hpp"
#include "solvers/problem.hpp"

namespace rpca::solvers {
namespace {

struct Model {
  linalg::SchattenPenalty penalty;
  bool mean = false;
  double rho = 1.5;
};

Parts pursue(const Problem& problem, const Model& model) {
  const Tiling& tiling = problem.tiling;
  const Tiles& x = problem.x;
  const double lambda = problem.options.lambda.value_or(1) * problem.l1_unit();
  const double top = linalg::spectral_norm(tiling, x);
  Tiles target = tiling.zeros();  // X - E + Y / mu, whose shrunk form is D
  Tiles multiplier = tiling.zeros();
  Tiles low_rank = tiling.scratch();
  linalg::Shrinkage shrinkage{tiling, model.mean};
  const auto prepare = [&](double mu) {
    shrinkage.prepare({model.penalty.weight / mu, model.penalty.p, model.penalty.keep});
  };
  const auto advance = [&](std::size_t share, std::size_t t, Penalty penalty) {
    const double gap = kernels::pursuit_step(x[t].data(), low_rank[share].data(), multiplier[t].data(),
                                             penalty.next_threshold(lambda), penalty.decay(), target[t].flat());
    shrinkage.gather(share, target[t]);
    return gap;
  };

  // D starts as zero, and Y as the largest multiple of X that is dual feasible.
  Penalty last{first_penalty(top), first_penalty(top)};
  const float start = last.threshold(1 / std::max(top, problem.peak / lambda));
  tiling.for_each([&](std::size_t share, std::size_t t) {
    kernels::combine(start, x[t].data(), 0, x[t].data(), target[t].flat());
    advance(share, t, last);
  });

  const SolverSummary summary = iterate(problem.options, last.mu, {model.rho}, [&](Penalty penalty) {
    last = penalty;
    prepare(penalty.mu);
    const double gap = tiling.sum([&](std::size_t share, std::size_t t) {
      shrinkage.apply(share, target[t], low_rank[share]);
      return advance(share, t, penalty);
    });
    return StepResult{std::sqrt(gap) / problem.norm, shrinkage.rank() + (model.mean ? 1 : 0)};
  });

  // D is never stored, so it is made once more, and the two parts take the place of the state.
  prepare(last.next);
  tiling.for_each([&](std::size_t share, std::size_t t) {
    shrinkage.apply(share, target[t], low_rank[share]);
    std::swap(target[t], low_rank[share]);
    kernels::sparse_part(x[t].data(), target[t].data(), multiplier[t].data(), last.next_threshold(lambda),
                         multiplier[t].flat());
  });
  return {std::move(target), std::move(multiplier), {}, summary};
}

}  // namespace

Parts solve_rpca(const Problem& problem) { return pursue(problem, {.penalty = {.weight = 1}}); }

Parts solve_pssv(const Problem& problem) {
  return pursue(problem, {.penalty = {.weight = 1, .keep = static_cast<std::size_t>(problem.options.rank)}});
}

Parts solve_elementwise_rpom(const Problem& problem) {
  const SolverOptions& options = problem.options;
  return pursue(problem, {.penalty = {options.gamma.value_or(1), options.p}, .mean = options.mean, .rho = 1.3});
}

}  // namespace rpca::solvers
