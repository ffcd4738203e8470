#include "rpca/array_solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "rpca/solver_options.hpp"
#include "solvers/harness.hpp"
#include "solvers/wrpca.hpp"

namespace rpca {
namespace {

Matrix as_column(const std::vector<float>& values) {
  Matrix column{values.size(), 1};
  std::ranges::copy(values, column.values().begin());
  return column;
}

void widen(AnyMatrix& matrix, double factor) {
  const Matrix floats = std::exchange(std::get<Matrix>(matrix), {});
  auto& doubles = matrix.emplace<BasicMatrix<double>>(floats.rows(), floats.cols());
  std::ranges::transform(floats.values(), doubles.values().begin(), [factor](double value) { return value * factor; });
}

// Differences between values may be far below what a float keeps of the values themselves.
ArrayDecomposition solve_in_double(const BasicMatrix<double>& data, const SolverOptions& options) {
  solvers::Split<double> split;
  const SolverSummary summary = solvers::run_checked(data, options, [&](std::size_t /*missing*/) {
    split = solvers::solve_wrpca(data, options);
    return split.summary;
  });
  const BasicMatrix<double> none;
  return {std::move(split.low_rank), std::move(split.sparse), none, none, none, summary};
}

}  // namespace

Method default_array_method(std::span<const std::string_view> given) {
  constexpr auto kOfArpca = std::to_array<std::string_view>({"lambda", "lambda2", "lambda3", "graph-out"});
  return std::ranges::find_first_of(given, kOfArpca) == given.end() ? Method::kWrpca : Method::kArpca;
}

ArrayDecomposition solve(const NpyArray& array, std::optional<std::size_t> sample_axis, SolverOptions options,
                         const NpyArray* side) {
  const ArrayShape shape{array.lengths(), sample_axis};
  validate(options);
  check_size(shape.rows(), shape.cols(), options);
  const bool doubles = array.needs_doubles();
  if (doubles && options.method == Method::kWrpca) return solve_in_double(array.to_doubles(sample_axis), options);

  const double factor = doubles ? array.safe_factor() : 1;
  if (factor != 1 && !options.normalize) throw std::invalid_argument("the values are too extreme not to be normalised");
  if (side != nullptr) options.side = side_matrix(*side, shape, factor);
  ArrayDecomposition result = as_arrays(solve(array.to_matrix(sample_axis, factor), options));
  if (!doubles) return result;
  for (AnyMatrix* part : {&result.low_rank, &result.sparse, &result.mean, &result.outlier_scores}) {
    widen(*part, 1 / factor);
  }
  widen(result.graph, 1);
  return result;
}

Matrix side_matrix(const NpyArray& side, const ArrayShape& shape, double factor) {
  ArrayShape single = shape;
  if (single.sample_axis) single.lengths[*single.sample_axis] = 1;
  if (side.lengths() == shape.lengths) return side.to_matrix(shape.sample_axis, factor);
  if (side.lengths() == single.lengths || side.lengths() == shape.sample().lengths) {
    return side.to_matrix(std::nullopt, factor);
  }
  throw std::invalid_argument(
      fmt::format("the side information is {}, but must be {} like the data or {} like one sample",
                  ArrayShape{side.lengths(), {}}.text(), shape.text(), shape.sample().text()));
}

ArrayDecomposition as_arrays(Decomposition&& parts) {
  return {std::move(parts.low_rank), std::move(parts.sparse),         std::move(parts.graph),
          as_column(parts.mean),     as_column(parts.outlier_scores), parts.summary};
}

Record fields(const SolverSummary& summary) {
  const auto count = [](std::size_t number) { return static_cast<std::int64_t>(number); };
  return {{"method", std::string{name(summary.method)}},
          {"rows", count(summary.rows)},
          {"columns", count(summary.columns)},
          {"missing", count(summary.missing)},
          {"stopped", std::string{name(summary.reason)}},
          {"iterations", summary.iterations},
          {"rank", summary.rank},
          {"sparsity", Field::Real{summary.sparsity, 9}},
          {"residual", Field::Real{summary.residual, 12}},
          {"seconds", Field::Real{summary.seconds, 6}}};
}

std::string caveat(const SolverSummary& summary) {
  if (summary.empty_lines == 0) return {};
  return fmt::format("{} of the rows and columns had no value at all; the low-rank part has only typical values there",
                     summary.empty_lines);
}

}  // namespace rpca
