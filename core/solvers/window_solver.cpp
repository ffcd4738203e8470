#include "solvers/window_solver.hpp"

#include "rpca/solver.hpp"

namespace rpca {
namespace {

SolverOptions hurried(Method method, const std::stop_token& stop) {
  SolverOptions options;
  options.method = method;
  // The methods that work by consensus need a slower penalty, and most of their gap is not in the background.
  const bool consensus = method == Method::kArpca || method == Method::kRpcag || method == Method::kPcps;
  options.rho = consensus || method == Method::kLrr ? 1.3 : 1.5;
  options.tolerance = consensus ? 4e-3 : 1e-3;
  options.max_iterations = 60;
  options.stop = stop;
  return options;
}

}  // namespace

Matrix window_low_rank(const Matrix& window, Method method, const std::stop_token& stop) {
  if (window.cols() < 2 || window.rows() == 0) return window;
  SolverOptions options = hurried(method, stop);
  options.loss = Loss::kElements;
  return solve(window, options).low_rank;
}

std::vector<float> window_outlier_scores(const Matrix& window, const std::stop_token& stop) {
  if (window.values().empty()) return std::vector<float>(window.cols());
  return solve(window, hurried(Method::kRpom, stop)).outlier_scores;
}

}  // namespace rpca
