#pragma once

#include "rpca/solver.hpp"

namespace rpca::solvers {

template <class T>
struct Split {
  BasicMatrix<T> low_rank;
  BasicMatrix<T> sparse;  ///< 0 where a value is missing
  SolverSummary summary;
};

/// Unlike the other methods it starts from the data as given, in float or double. NaN is a missing value.
template <class T>
[[nodiscard]] Split<T> solve_wrpca(const BasicMatrix<T>& data, const SolverOptions& options);

}  // namespace rpca::solvers
