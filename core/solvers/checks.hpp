#pragma once

#include "rpca/solver.hpp"

namespace rpca::solvers {

/// Whether the method works on a matrix with a value for each pair of samples.
constexpr bool has_graph(Method method) {
  return method == Method::kArpca || method == Method::kRpcag || method == Method::kLrr;
}

/// Throws std::invalid_argument naming `what` and the place of its first value that is not finite.
void check_finite(const Matrix& matrix, std::string_view what);

/// Throws std::invalid_argument if data of this Frobenius norm cannot be solved in floats without being normalised.
void check_scale(double norm);

/// Throws std::invalid_argument if the options' graph or side information does not fit the data.
void check_extras(const Matrix& data, const SolverOptions& options);

}  // namespace rpca::solvers
