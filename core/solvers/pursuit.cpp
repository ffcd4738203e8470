// Principal component pursuit, min penalty(D) + lambda |E|_1 with X = D + E, by inexact ALM (Lin, Chen and Ma 2010).
// RPCA, PSSV, WRPCA and element-wise RPOM differ only in their penalty on the singular values of D.

#include <numeric>

#include "linalg/quantile.hpp"
#include "linalg/spectrum.hpp"
#include "solvers/problem.hpp"

namespace rpca::solvers {
namespace {

struct Model {
  linalg::SchattenPenalty penalty;
  bool mean = false;
  Schedule schedule{};
  const Tiles* weights = nullptr;  // of each value in the l1 norm, in place of lambda and those of the problem
};

Parts pursue(const Problem& problem, const Model& model) {
  const Tiling& tiling = problem.tiling;
  const Tiles& x = problem.x;
  const double lambda = (model.weights != nullptr ? 1 : problem.options.lambda.value_or(1)) * problem.l1_unit();
  const double top = linalg::spectral_norm(tiling, x);
  Tiles target = tiling.zeros();  // X - E + Y / mu, whose shrunk form is D
  Tiles multiplier = tiling.zeros();
  Tiles low_rank = tiling.scratch();
  linalg::Shrinkage shrinkage{tiling, model.mean};
  const auto prepare = [&](double mu) {
    // Until the threshold is well below the largest values, D still holds outliers, which must not become cheap.
    const double knee = 8 * lambda / mu < problem.peak ? model.penalty.knee : 0;
    shrinkage.prepare({model.penalty.weight / mu, model.penalty.p, model.penalty.keep, knee});
  };
  const auto threshold = [&](std::size_t t, Penalty penalty) {
    const Tiles& weights = model.weights != nullptr ? *model.weights : problem.weights;
    return kernels::Threshold{penalty.next_threshold(lambda), weights.empty() ? nullptr : weights[t].data()};
  };
  const auto advance = [&](std::size_t share, std::size_t t, Penalty penalty) {
    const double gap = kernels::pursuit_step(x[t].data(), low_rank[share].data(), multiplier[t].data(),
                                             threshold(t, penalty), penalty.decay(), target[t].flat());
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

  const SolverSummary summary = iterate(problem.options, last.mu, model.schedule, [&](Penalty penalty) {
    last = penalty;
    prepare(penalty.mu);
    const double gap = tiling.sum([&](std::size_t share, std::size_t t) {
      shrinkage.apply(share, target[t], low_rank[share]);
      return advance(share, t, penalty);
    });
    return StepResult{std::sqrt(gap) / problem.norm, shrinkage.rank(problem.resolution()) + (model.mean ? 1 : 0)};
  });

  // D is never stored, so it is made once more, and the two parts take the place of the state.
  prepare(last.next);
  tiling.for_each([&](std::size_t share, std::size_t t) {
    shrinkage.apply(share, target[t], low_rank[share]);
    std::swap(target[t], low_rank[share]);
    kernels::sparse_part(x[t].data(), target[t].data(), multiplier[t].data(), threshold(t, last), multiplier[t].flat());
  });
  return {std::move(target), std::move(multiplier), {}, summary};
}

// Reweighted l1 minimisation (Candes, Wakin and Boyd 2008). Values that were far off become ever cheaper to set aside.
// The rest can then cost more than the outliers would have allowed, which keeps rare rows out of the sparse part.
Parts refit(const Problem& problem, Parts parts, int round) {
  const Tiling& tiling = problem.tiling;
  Tiles& weights = parts.sparse;
  const auto leave_out_missing = [&] {
    for (std::size_t t = 0; t < problem.weights.size(); ++t) {
      const std::span<float> values = weights[t].flat();
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = problem.weights[t].data()[i] > 0 ? values[i] : 0;
    }
  };
  leave_out_missing();
  const auto sum_of = [&](auto term) {
    return tiling.sum([&](std::size_t, std::size_t t) {
      const std::span<const float> values = weights[t].flat();
      return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus{}, term);
    });
  };
  const double magnitudes = sum_of([](double e) { return std::abs(e); });
  if (magnitudes == 0) return parts;
  const double typical_outlier = sum_of([](double e) { return e * e; }) / magnitudes;
  const double doubt = 0.15 * typical_outlier / std::pow(1.5, round);
  // At first outliers cost as much as they safely can, so that a true feature that was taken for one can come back.
  const double outlier_share = magnitudes / typical_outlier / static_cast<double>(tiling.rows() * tiling.cols());
  const double least = std::min(0.75 / std::sqrt(outlier_share), 3.0) / std::pow(1.3, round);
  const double trust = 4 * std::pow(1.2, round);
  tiling.for_each([&](std::size_t, std::size_t t) {
    Tile& tile = weights[t];
    std::vector<float> row(tile.rows());
    for (std::size_t i = 0; i < tile.cols(); ++i) {
      for (std::size_t j = 0; j < row.size(); ++j) row[j] = std::abs(tile(j, i));
      // A row that is off everywhere was fitted badly, and is not a row of outliers.
      const double scale = doubt + 2 * median_of(row);
      for (std::size_t j = 0; j < row.size(); ++j)
        tile(j, i) = static_cast<float>(std::max(least, trust / (1 + tile(j, i) * tile(j, i) / (scale * scale))));
    }
  });
  leave_out_missing();
  parts.low_rank = {};

  Parts better = pursue(problem, {.penalty = {.weight = 1}, .schedule = {1.3}, .weights = &weights});
  better.graph = std::move(parts.graph);
  better.summary.iterations += parts.summary.iterations;
  return better;
}

}  // namespace

Parts solve_rpca(const Problem& problem) { return pursue(problem, {.penalty = {.weight = 1}}); }

Parts solve_pssv(const Problem& problem) {
  return pursue(problem, {.penalty = {.weight = 1, .keep = static_cast<std::size_t>(problem.options.rank)}});
}

Parts solve_elementwise_rpom(const Problem& problem) {
  const SolverOptions& options = problem.options;
  return pursue(problem,
                {.penalty = {options.gamma.value_or(0.5), options.p}, .mean = options.mean, .schedule = {1.3}});
}

// The plain nuclear norm shrinks strong components so much that their largest values pass for outliers.
Parts solve_weighted_pursuit(const Problem& problem, double knee) {
  return pursue(problem, {.penalty = {.weight = 1, .knee = knee}, .schedule = {1.2}});
}

Parts run_refits(const Problem& problem, Parts parts) {
  for (int round = 0; round < problem.options.refits && parts.summary.reason == StopReason::kConverged; ++round) {
    parts = refit(problem, std::move(parts), round);
  }
  return parts;
}

}  // namespace rpca::solvers
