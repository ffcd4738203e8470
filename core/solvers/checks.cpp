#include "solvers/checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "linalg/block.hpp"
#include "rpca/memory.hpp"

namespace rpca {
namespace {

void check_range(std::string_view name, std::optional<double> value, double low, double high) {
  if (value && (std::isnan(*value) || *value < low || *value > high)) {
    throw std::invalid_argument(fmt::format("{} is {}, but must be from {} to {}", name, *value, low, high));
  }
}

}  // namespace

void validate(const SolverOptions& options) {
  constexpr double kLargestWeight = 1e6;
  check_range("lambda", options.lambda, 1 / kLargestWeight, kLargestWeight);
  check_range("lambda2", options.lambda2, 0, kLargestWeight);
  check_range("lambda3", options.lambda3, 0, kLargestWeight);
  check_range("gamma", options.gamma, 0, kLargestWeight);
  check_range("kappa", options.kappa, 0, kLargestWeight);
  check_range("p", options.p, 0.01, 1);
  check_range("rank", options.rank, 0, kMaxSamples);
  check_range("neighbours", options.neighbours, 1, kMaxSamples);
  check_range("refits", options.refits, 0, 8);
  check_range("rho", options.rho, 1, 10);
  check_range("tolerance", options.tolerance, 1e-9, 1);
  check_range("max-iterations", options.max_iterations, 1, 1e6);
  check_range("threads", options.threads, 0, 1024);
}

double solver_memory(std::size_t rows, std::size_t cols, const SolverOptions& options) {
  const auto n = static_cast<double>(cols);
  const double shorter = std::min(static_cast<double>(rows), n);
  // Copies of the data: itself, its tiles, the state, the two results, and scratch. A matrix of one share has scratch
  // of its own size.
  const bool has_more = options.method == Method::kPcps || options.method == Method::kWrpca;
  const double state = has_more ? 5 : solvers::has_graph(options.method) ? 4 : 2;
  const double copies = 4 + state + (rows <= cols ? 8 : 1);
  const double squares = 80 * shorter * shorter + (solvers::has_graph(options.method) ? 140 * n * n : 0);
  return copies * (static_cast<double>(rows) + kernels::kDensePadding) * n * sizeof(float) + squares;
}

void check_size(std::size_t rows, std::size_t cols, const SolverOptions& options) {
  if (rows == 0 || cols == 0) throw std::invalid_argument(fmt::format("a matrix of {}x{} is empty", rows, cols));
  if (std::min(rows, cols) > kMaxSamples) {
    throw std::invalid_argument(fmt::format(
        "a matrix of {}x{} is past the limit of {} on its shorter side; use fewer samples", rows, cols, kMaxSamples));
  }
  if (solvers::has_graph(options.method) && cols > kMaxSamples) {
    throw std::invalid_argument(
        fmt::format("{} samples are past the limit of {} for a method with a graph; use fewer, check which axis holds "
                    "the samples, or use rpca, pssv, pcps or rpom",
                    cols, kMaxSamples));
  }
  const double needed = solver_memory(rows, cols, options);
  const auto installed = static_cast<double>(machine_memory());
  if (needed > installed) {
    throw std::invalid_argument(fmt::format(
        "a matrix of {}x{} needs {:.1f} GB of memory, and this machine has {:.1f} GB; use fewer or smaller samples",
        rows, cols, needed / 1e9, installed / 1e9));
  }
}

namespace solvers {

void check_finite(const Matrix& matrix, std::string_view what) {
  const std::span<const float> values = matrix.values();
  const auto bad = std::ranges::find_if_not(values, [](float value) { return std::isfinite(value); });
  if (bad == values.end()) return;
  const auto place = static_cast<std::size_t>(bad - values.begin());
  throw std::invalid_argument(
      fmt::format("{} has {} in row {} of column {}, counting from 0; every value must be finite", what,
                  std::isnan(*bad) ? "NaN" : "infinity", place / matrix.cols(), place % matrix.cols()));
}

void check_scale(double norm) {
  if (norm > 0) check_range("without normalising, the norm of the data", norm, 1e-6, 1e7);
}

void check_extras(const Matrix& data, const SolverOptions& options) {
  const Matrix& graph = options.graph;
  if (!graph.values().empty()) {
    if (graph.rows() != data.cols() || graph.cols() != data.cols()) {
      throw std::invalid_argument(fmt::format("the graph is {0}x{1}, but {2} samples need one of {2}x{2}", graph.rows(),
                                              graph.cols(), data.cols()));
    }
    check_finite(graph, "the graph");
    if (std::ranges::min(graph.values()) < 0) {
      throw std::invalid_argument(
          "the graph has a negative weight; give the weights between samples, not their Laplacian");
    }
  }
  const Matrix& side = options.side;
  if (!side.values().empty()) {
    if (side.rows() != data.rows() || (side.cols() != 1 && side.cols() != data.cols())) {
      throw std::invalid_argument(
          fmt::format("the side information is {0}x{1}, but must be {2}x1 or {2}x{3} like the data", side.rows(),
                      side.cols(), data.rows(), data.cols()));
    }
    check_finite(side, "the side information");
  }
}

}  // namespace solvers
}  // namespace rpca
