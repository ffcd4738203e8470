// Principal component pursuit with side information W (Xue, Panagakis and Zafeiriou 2017):
//   min |D|_* + kappa |D - W|_* + lambda |E|_1 with X = D + E.

#include "linalg/quantile.hpp"
#include "solvers/consensus.hpp"

namespace rpca::solvers {
namespace {

Matrix row_medians(const Matrix& data, const Tiling& tiling) {
  const std::size_t n = tiling.cols();
  Matrix medians{tiling.rows(), 1};
  tiling.for_each([&](std::size_t, std::size_t t) {
    std::vector<float> row(n);

    for (std::size_t i = tiling.first_row(t); i < tiling.first_row(t) + tiling.rows_in(t); ++i) {
      std::ranges::copy(data.values().subspan(i * n, n), row.begin());

      medians(i, 0) = median_of(row);
    }
  });
  return medians;
}

}  // namespace

Parts solve_pcps(const Problem& problem, const Matrix& data) {
  const SolverOptions& options = problem.options;
  const Tiling& tiling = problem.tiling;
  const Tiles side = options.side.values().empty() ? tiling.cut(row_medians(data, tiling), 1 / problem.scale)
                                                   : tiling.cut(options.side, 1 / problem.scale);
  Tiles multiplier = tiling.zeros();
  Tiles target = tiling.scratch();
  Tiles wish = tiling.scratch();
  linalg::Shrinkage shrinkage{tiling};
  const auto aim = [&](std::size_t share, std::size_t t, const Tile& low_rank) -> const Tile& {
    kernels::combine(1, low_rank.data(), -1, side[t].data(), target[share].flat());
    kernels::combine(1, target[share].data(), 1, multiplier[t].data(), target[share].flat());
    return target[share];
  };
  tiling.for_each([&](std::size_t share, std::size_t t) { shrinkage.gather(share, aim(share, t, wish[share])); });

  Consensus consensus{problem, 1};
  const SolverSummary summary = iterate(options, first_penalty(consensus.spectral_norm()), {1.2}, [&](Penalty penalty) {
    shrinkage.prepare({.weight = options.kappa / penalty.mu});
    return consensus.step(penalty, [&](const Consensus::Round& round) {
      const std::size_t t = round.tile;
      Tile& mine = wish[round.share];
      shrinkage.apply(round.share, aim(round.share, t, round.low_rank), mine);
      kernels::combine(1, mine.data(), 1, side[t].data(), mine.flat());
      kernels::combine(1, mine.data(), -1, multiplier[t].data(), mine.flat());
      kernels::combine(1.0F / 3, round.wishes.data(), 1.0F / 3, mine.data(), round.next.flat());
      kernels::combine(penalty.decay(), round.next.data(), -penalty.decay(), mine.data(), multiplier[t].flat());
      shrinkage.gather(round.share, aim(round.share, t, round.next));
    });
  });
  return consensus.finish(summary, {});
}

}  // namespace rpca::solvers
