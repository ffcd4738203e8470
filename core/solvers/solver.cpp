#include "rpca/solver.hpp"

#include <numeric>
#include <stdexcept>
#include <utility>

#include "linalg/products.hpp"
#include "solvers/checks.hpp"
#include "solvers/harness.hpp"
#include "solvers/problem.hpp"
#include "solvers/wrpca.hpp"

namespace rpca {
namespace {

using solvers::Parts;
using solvers::Problem;

struct Magnitudes {
  double norm = 0;
  double peak = 0;
};

// In double, where the square of no float overflows or vanishes.
Magnitudes measure(const Matrix& data, const linalg::Tiling& tiling) {
  std::vector<float> peaks(tiling.shares());
  const double squares = tiling.sum([&](std::size_t share, std::size_t t) {
    const auto values = data.values().subspan(tiling.first_row(t) * data.cols(), tiling.rows_in(t) * data.cols());
    const auto larger = [](float a, float b) { return std::max(a, b); };
    peaks[share] =
        std::transform_reduce(values.begin(), values.end(), peaks[share], larger, [](float v) { return std::abs(v); });
    return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus{}, [](double v) { return v * v; });
  });
  return {std::sqrt(squares), std::ranges::max(peaks)};
}

Parts run_method(const Problem& problem, const Matrix& data) {
  switch (problem.options.method) {
    case Method::kArpca:
      return solve_arpca(problem);
    case Method::kRpca:
      return solve_rpca(problem);
    case Method::kRpom:
      return problem.options.loss == Loss::kColumns ? solve_columnwise_rpom(problem) : solve_elementwise_rpom(problem);
    case Method::kPssv:
      return solve_pssv(problem);
    case Method::kRpcag:
      return solve_rpcag(problem);
    case Method::kPcps:
      return solve_pcps(problem, data);
    case Method::kLrr:
      return solve_lrr(problem);
    case Method::kWrpca:
      break;
  }
  throw std::invalid_argument("the method is not one of rpca::Method");
}

std::vector<float> row_means(const Matrix& matrix) {
  std::vector<float> means(matrix.rows());
  for (std::size_t i = 0; i < means.size(); ++i) {
    const auto row = matrix.values().subspan(i * matrix.cols(), matrix.cols());
    const double sum = std::transform_reduce(row.begin(), row.end(), 0.0, std::plus{}, [](double v) { return v; });
    means[i] = static_cast<float>(sum / static_cast<double>(row.size()));
  }
  return means;
}

std::vector<float> column_scores(const Problem& problem, linalg::Tiles& tiles) {
  std::vector<double> squares(problem.tiling.cols());
  for (linalg::Tile& tile : tiles) {
    for (std::size_t j = 0; j < squares.size(); ++j) {
      const std::span<float> sample = tile.view().slice(j, 1).flat();
      squares[j] += kernels::combine(1, sample.data(), 0, sample.data(), sample);
    }
  }
  std::vector<float> scores(squares.size());
  std::ranges::transform(squares, scores.begin(), [&](double sum) {
    return static_cast<float>(problem.scale * std::sqrt(sum / static_cast<double>(problem.tiling.rows())));
  });
  return scores;
}

// Uses up the problem's tiles.
void summarize(Problem& problem, Parts& parts) {
  const double squares = problem.tiling.sum([&](std::size_t, std::size_t t) {
    linalg::Tile& rest = problem.x[t];
    kernels::combine(1, rest.data(), -1, parts.low_rank[t].data(), rest.flat());
    return kernels::combine(1, rest.data(), -1, parts.sparse[t].data(), rest.flat());
  });
  const double nonzeros = problem.tiling.sum([&](std::size_t, std::size_t t) {
    const std::span<const float> values = parts.sparse[t].flat();
    return std::transform_reduce(values.begin(), values.end(), std::size_t{0}, std::plus{},
                                 [](float v) { return static_cast<std::size_t>(std::abs(v) > 0); });
  });
  parts.summary.residual = problem.norm > 0 ? std::sqrt(squares) / problem.norm : 0;
  parts.summary.rank =
      std::min(parts.summary.rank, static_cast<int>(std::min(problem.tiling.rows(), problem.tiling.cols())));
  parts.summary.sparsity = nonzeros / static_cast<double>(problem.tiling.rows() * problem.tiling.cols());
  problem.x = {};
}

Decomposition decompose(const Matrix& data, const SolverOptions& options) {
  const linalg::Tiling tiling{data.rows(), data.cols()};
  const auto [norm, peak] = measure(data, tiling);
  const double scale = options.normalize && norm > 0 ? norm / std::sqrt(data.cols()) : 1;
  solvers::check_scale(norm / scale);
  Problem problem{options, tiling, scale, tiling.cut(data, 1 / scale), norm / scale, peak / scale};

  const std::size_t graph_size = solvers::has_graph(options.method) ? data.cols() : 0;
  Parts parts =
      norm > 0 ? run_method(problem, data) : Parts{tiling.zeros(), tiling.zeros(), {graph_size, graph_size}, {}};
  parts = run_refits(problem, std::move(parts));
  summarize(problem, parts);

  Decomposition result;
  result.summary = parts.summary;
  result.graph = std::move(parts.graph);
  if (options.method == Method::kRpom || options.method == Method::kLrr) {
    result.outlier_scores = column_scores(problem, parts.sparse);
  }
  result.low_rank = tiling.join(std::exchange(parts.low_rank, {}), scale);
  result.sparse = tiling.join(parts.sparse, scale);
  if (options.method == Method::kRpom && options.mean) result.mean = row_means(result.low_rank);
  return result;
}

Decomposition decompose_weighted(const Matrix& data, const SolverOptions& options) {
  solvers::Split<float> split = solvers::solve_wrpca(data, options);
  return {std::move(split.low_rank), std::move(split.sparse), {}, {}, {}, split.summary};
}

// The models of the papers have no place for a missing value, so wrpca supplies one.
Decomposition decompose_with_gaps(const Matrix& data, const SolverOptions& options) {
  SolverOptions filling;
  filling.progress = options.progress;
  filling.stop = options.stop;
  Matrix filled = decompose_weighted(data, filling).low_rank;
  const std::span<const float> given = data.values();
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (!std::isnan(given[i])) filled.values()[i] = given[i];
  }
  Decomposition result = decompose(filled, options);
  double outliers = 0;
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (std::isnan(given[i])) result.sparse.values()[i] = 0;
    outliers += result.sparse.values()[i] != 0 ? 1 : 0;
  }
  result.summary.sparsity = outliers / static_cast<double>(given.size());
  return result;
}

}  // namespace

std::string_view name(StopReason reason) {
  if (reason == StopReason::kConverged) return "converged";
  return reason == StopReason::kIterationLimit ? "iteration-limit" : "interrupted";
}

Decomposition solve(const Matrix& data, const SolverOptions& options) {
  solvers::check_extras(data, options);
  Decomposition result;
  result.summary = solvers::run_checked(data, options, [&](std::size_t missing) {
    if (options.method == Method::kWrpca) {
      result = decompose_weighted(data, options);
    } else {
      result = missing > 0 ? decompose_with_gaps(data, options) : decompose(data, options);
    }
    return result.summary;
  });
  return result;
}

}  // namespace rpca
