#pragma once

#include "rpca/solver.hpp"

namespace rpca::test {

/// The low-rank part and the graph by the textbook algorithm: in double, on whole matrices, with a true SVD.
/// `lambda`, `gamma` and `rho` must be given, and so must the graph for rpcag and full side information for pcps.
/// For rpcag, pcps and lrr it splits the problem another way than the library does, so only their optima agree.
[[nodiscard]] Decomposition solve_plainly(const Matrix& data, const SolverOptions& options);

}  // namespace rpca::test
