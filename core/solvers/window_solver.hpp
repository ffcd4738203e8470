#pragma once

#include <stop_token>
#include <vector>

#include "rpca/solver.hpp"

// What the stream asks of the solvers: answers good to a fraction of a grey level, in as few iterations as that takes.
// Columns are samples, values are grey levels, and the work runs in the caller's task arena.
namespace rpca {

/// The problem that window_low_rank() solves in a hurry.
[[nodiscard]] SolverOptions window_model(Method method);

/// The low-rank part of a window. After a stop request the result is unfinished but has the right shape.
[[nodiscard]] Matrix window_low_rank(const Matrix& window, Method method, const std::stop_token& stop);

/// RPOM's outlier score of each sample: the root mean square, in grey levels, of what the others cannot explain.
[[nodiscard]] std::vector<float> window_outlier_scores(const Matrix& window, const std::stop_token& stop);

}  // namespace rpca
