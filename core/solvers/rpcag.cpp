// Robust PCA on graphs (Shahid, Kalofolias, Bresson, Bronstein and Vandergheynst 2015):
//   min |D|_* + lambda |E|_1 + gamma tr(D L D') with X = D + E.
// L is the graph's plain Laplacian over its mean degree. The paper's normalised one would dim or brighten each sample
// according to its degree.

#include <numeric>

#include "linalg/products.hpp"
#include "solvers/consensus.hpp"

namespace rpca::solvers {
namespace {

// Joins each sample to its nearest neighbours, with weights that fall off with the distance.
Matrix neighbour_graph(const Problem& problem) {
  const std::size_t n = problem.tiling.cols();
  linalg::TileSum sum{problem.tiling.shares(), n};
  problem.tiling.for_each([&](std::size_t share, std::size_t t) {
    linalg::add_gram(problem.x[t].view(), sum.part(share), linalg::Precision::kDouble);
  });
  Block<double>& gram = sum.collect();
  linalg::mirror(gram.view());
  const auto distance = [&](std::size_t i, std::size_t j) {
    return std::max(gram(i, i) + gram(j, j) - 2 * gram(i, j), 0.0);
  };

  const std::size_t count = std::min<std::size_t>(problem.options.neighbours, n - 1);
  std::vector<std::pair<std::size_t, std::size_t>> edges;
  std::vector<std::pair<double, std::size_t>> others;
  double total = 0;
  for (std::size_t i = 0; i < n; ++i) {
    others.clear();
    for (std::size_t j = 0; j < n; ++j) {
      if (j != i) others.emplace_back(distance(i, j), j);
    }
    std::ranges::partial_sort(others, others.begin() + static_cast<std::ptrdiff_t>(count));
    for (const auto& [square, j] : std::span{others}.first(count)) {
      edges.emplace_back(i, j);
      total += square;
    }
  }
  Matrix weights{n, n};
  for (const auto& [i, j] : edges) {
    const double relative = total > 0 ? distance(i, j) * static_cast<double>(edges.size()) / total : 0;
    weights(i, j) = weights(j, i) = static_cast<float>(std::exp(-relative));
  }
  return weights;
}

// An edge that is given in one direction counts half in each.
Block<double> laplacian(const Matrix& weights) {
  const std::size_t n = weights.rows();
  Block<double> result{n, n};
  double degrees = 0;
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      if (j == i) continue;
      result(i, j) = -(double{weights(i, j)} + weights(j, i));
      result(i, i) -= result(i, j);
    }
    degrees += result(i, i);
  }
  if (degrees > 0)
    result.fill([&](std::size_t i, std::size_t j) { return result(i, j) * static_cast<double>(n) / degrees; });
  return result;
}

}  // namespace

Parts solve_rpcag(const Problem& problem) {
  const SolverOptions& options = problem.options;
  const std::size_t n = problem.tiling.cols();
  Matrix weights = options.graph.values().empty() ? neighbour_graph(problem) : options.graph;
  const Block<double> roughness = laplacian(weights);
  const double gamma = options.gamma.value_or(1);
  Block<double> system{n, n};
  Block<double> solution;
  Block<float> smoother;

  Consensus consensus{problem, 1};
  const SolverSummary summary = iterate(options, first_penalty(consensus.spectral_norm()), {1.2}, [&](Penalty penalty) {
    const double weight = 2 * gamma / penalty.mu;
    system.fill([&](std::size_t i, std::size_t j) { return 2 * linalg::identity(i, j) + weight * roughness(i, j); });
    const bool wide = problem.tiling.wide();
    // With few rows, solving for them is less work than inverting.
    if (!wide) {
      solution.reset(n, n);
      solution.fill(linalg::identity);
      linalg::solve_positive(system.view(), solution.view());
      smoother.assign(solution);
    }
    return consensus.step(penalty, [&](const Consensus::Round& round) {
      if (wide) {
        solution.assign(round.wishes);
        linalg::solve_positive(system.view(), solution.view());
        round.next.assign(solution);
      } else {
        linalg::multiply(plain(smoother.view()), round.wishes.view(), round.next.view());
      }
    });
  });
  return consensus.finish(summary, std::move(weights));
}

}  // namespace rpca::solvers
