#include "solvers/window_solver.hpp"

namespace rpca {
namespace {

SolverOptions hurried(SolverOptions options, const std::stop_token& stop) {
  const Method method = options.method;
  // The methods that work by consensus need a slower penalty, and most of their gap is not in the background.
  const bool consensus = method == Method::kArpca || method == Method::kRpcag || method == Method::kPcps;
  options.rho = consensus || method == Method::kLrr ? 1.3 : 1.5;
  options.tolerance = consensus ? 4e-3 : 1e-3;
  options.max_iterations = 60;
  options.stop = stop;
  return options;
}

}  // namespace

SolverOptions window_model(Method method) {
  SolverOptions options;
  options.method = method;
  options.loss = Loss::kElements;
  if (method == Method::kArpca) {
    // The paper's weights for video allow a rank of one only, which would turn a lamp into foreground.
    options.lambda = 2.5;
    options.lambda2 = 0.5;
  }
  return options;
}

Matrix window_low_rank(const Matrix& window, Method method, const std::stop_token& stop) {
  if (window.cols() < 2 || window.rows() == 0) return window;
  return solve(window, hurried(window_model(method), stop)).low_rank;
}

std::vector<float> window_outlier_scores(const Matrix& window, const std::stop_token& stop) {
  if (window.values().empty()) return std::vector<float>(window.cols());
  SolverOptions options;
  options.method = Method::kRpom;
  return solve(window, hurried(options, stop)).outlier_scores;
}

}  // namespace rpca
