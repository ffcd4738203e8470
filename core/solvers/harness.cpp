#include "solvers/harness.hpp"

#include <fmt/core.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <stdexcept>

namespace rpca::solvers {
namespace {

struct Gaps {
  std::size_t values = 0;
  std::size_t lines = 0;
};

template <class T>
Gaps count_gaps(const BasicMatrix<T>& data) {
  if (std::ranges::all_of(data.values(), [](T value) { return std::isfinite(value); })) return {};
  Gaps gaps;
  std::vector<std::size_t> in_columns(data.cols());
  for (std::size_t i = 0; i < data.rows(); ++i) {
    std::size_t in_row = 0;
    for (std::size_t j = 0; j < data.cols(); ++j) {
      if (std::isinf(data(i, j))) {
        throw std::invalid_argument(fmt::format(
            "the data has infinity in row {} of column {}, counting from 0; a missing value must be NaN", i, j));
      }
      if (!std::isnan(data(i, j))) continue;
      ++in_row;
      ++in_columns[j];
    }
    gaps.values += in_row;
    gaps.lines += in_row == data.cols() ? 1 : 0;
  }
  gaps.lines += std::ranges::count(in_columns, data.rows());
  if (gaps.values == data.values().size()) throw std::invalid_argument("every value of the data is missing");
  return gaps;
}

}  // namespace

template <class T>
SolverSummary run_checked(const BasicMatrix<T>& data, const SolverOptions& options,
                          const std::function<SolverSummary(std::size_t missing)>& work) {
  const auto start = std::chrono::steady_clock::now();
  validate(options);
  check_size(data.rows(), data.cols(), options);
  const Gaps gaps = count_gaps(data);
  const auto run = [&work, missing = gaps.values] { return work(missing); };
  SolverSummary summary =
      options.threads == 0 ? run()
                           : tbb::task_arena{std::min(options.threads, tbb::info::default_concurrency())}.execute(run);
  summary.method = options.method;
  summary.rows = data.rows();
  summary.columns = data.cols();
  summary.missing = gaps.values;
  summary.empty_lines = gaps.lines;
  summary.seconds = std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
  return summary;
}

template SolverSummary run_checked(const Matrix&, const SolverOptions&,
                                   const std::function<SolverSummary(std::size_t)>&);
template SolverSummary run_checked(const BasicMatrix<double>&, const SolverOptions&,
                                   const std::function<SolverSummary(std::size_t)>&);

}  // namespace rpca::solvers
