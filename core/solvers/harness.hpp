#pragma once

#include <functional>

#include "rpca/solver.hpp"

namespace rpca::solvers {

/// What every solve has around it. Checks the options and the data, and runs `work` on the threads that the options
/// allow. That gets the count of missing values and gives its summary, which is returned with the rest filled in.
template <class T>
SolverSummary run_checked(const BasicMatrix<T>& data, const SolverOptions& options,
                          const std::function<SolverSummary(std::size_t missing)>& work);

}  // namespace rpca::solvers
