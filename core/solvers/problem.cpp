#include "solvers/problem.hpp"

namespace rpca::solvers {

SolverSummary iterate(const SolverOptions& options, double mu, const Schedule& schedule,
                      const std::function<StepResult(Penalty)>& step) {
  // Past this the thresholds are lost in the rounding of floats.
  const double largest_mu = mu * 1e8;
  double rho = options.rho.value_or(schedule.rho);
  SolverSummary summary{.reason = StopReason::kIterationLimit};
  while (summary.iterations < options.max_iterations) {
    const Penalty penalty{mu, std::min(mu * rho, largest_mu)};
    const StepResult result = step(penalty);
    mu = penalty.next;
    if (!options.rho && result.gap < schedule.settled) rho = 2;
    ++summary.iterations;
    summary.rank = static_cast<int>(result.rank);
    if (options.progress) options.progress({summary.iterations, summary.rank, result.gap, options.tolerance});
    if (result.gap < options.tolerance || options.stop.stop_requested()) {
      summary.reason = result.gap < options.tolerance ? StopReason::kConverged : StopReason::kInterrupted;
      break;
    }
  }
  return summary;
}

Matrix to_matrix(const Block<float>& block) {
  Matrix matrix{block.rows(), block.cols()};
  for (std::size_t i = 0; i < block.rows(); ++i) std::copy_n(block.view().row(i), block.cols(), &matrix(i, 0));
  return matrix;
}

}  // namespace rpca::solvers
