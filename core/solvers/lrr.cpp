// Low-rank representation (Liu, Lin and Yu 2010): min |Z|_* + lambda |E|_2,1 with X = X Z + E.
// With X = U Sigma V' the best Z is V J, and the constraint becomes Sigma V' = Sigma J + E. So the linear system in
// each ADMM iteration is diagonal.

#include "linalg/products.hpp"
#include "linalg/spectrum.hpp"
#include "solvers/column_space.hpp"

namespace rpca::solvers {

Parts solve_lrr(const Problem& problem) {
  const ColumnSpace space{problem};
  const Tile& x = space.coordinates();
  const std::vector<double>& sigma = space.singular_values();
  const std::size_t n = x.rows();
  // Samples that lie on one line are kept together when lambda times their number is over 1.
  const double lambda = problem.options.lambda.value_or(std::max(0.5 / problem.crowding(), 3 / static_cast<double>(n)));
  Tile mix{n, x.cols()};  // J
  Tile shrunk = mix;
  Tile mix_multiplier = mix;
  Tile low_rank = mix;
  Tile sparse = mix;
  Tile multiplier = mix;
  Tile work = mix;
  linalg::Shrinkage shrinkage{space.tiling()};
  std::vector<float> values(sigma.begin(), sigma.end());

  const SolverSummary summary = iterate(problem.options, first_penalty(sigma.front()), {1.05}, [&](Penalty penalty) {
    kernels::combine(1, mix.data(), 1, mix_multiplier.data(), work.flat());
    shrinkage.shrink(work, {.weight = 1 / penalty.mu}, shrunk);
    kernels::combine(1, x.data(), 1, multiplier.data(), work.flat());
    kernels::combine(1, work.data(), -1, low_rank.data(), sparse.flat());
    shrink_columns(sparse, lambda / penalty.mu);
    mix.fill([&](std::size_t i, std::size_t j) {
      return (values[j] * (work(i, j) - sparse(i, j)) + shrunk(i, j) - mix_multiplier(i, j)) /
             (values[j] * values[j] + 1);
    });
    low_rank.fill([&](std::size_t i, std::size_t j) { return values[j] * mix(i, j); });

    const float decay = penalty.decay();
    const double mix_gap = kernels::combine(1, mix.data(), -1, shrunk.data(), work.flat());
    kernels::combine(decay, mix_multiplier.data(), decay, work.data(), mix_multiplier.flat());
    kernels::combine(1, x.data(), -1, low_rank.data(), work.flat());
    const double gap = kernels::combine(1, work.data(), -1, sparse.data(), work.flat());
    kernels::combine(decay, multiplier.data(), decay, work.data(), multiplier.flat());
    return StepResult{std::max(std::sqrt(gap) / problem.norm, std::sqrt(mix_gap / static_cast<double>(n))),
                      shrinkage.rank(problem.resolution() / problem.norm)};
  });

  Block<float> mix_rows;
  mix_rows.transpose(mix);
  work.fill([&](std::size_t i, std::size_t j) { return x(i, j) / values[j]; });
  Block<float> graph{n, n};
  linalg::multiply(plain(work.view()), mix_rows.view(), graph.view());
  return space.expand(low_rank, sparse, summary, to_matrix(graph));
}

}  // namespace rpca::solvers
