#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "rpca/api.hpp"
#include "rpca/fields.hpp"
#include "rpca/npy.hpp"
#include "rpca/solver.hpp"

// From an array of any type to its parts, as the command and Python do it.
namespace rpca {

using AnyMatrix = std::variant<Matrix, BasicMatrix<double>>;

/// As Decomposition, with `mean` and `outlier_scores` as single columns. All are doubles if the array holds doubles or
/// values that floats would spoil, and floats otherwise.
struct ArrayDecomposition {
  AnyMatrix low_rank;
  AnyMatrix sparse;
  AnyMatrix graph;
  AnyMatrix mean;
  AnyMatrix outlier_scores;
  SolverSummary summary;
};

/// For an array or a table whose user names no method: wrpca, unless one of the options that were `given`, by their
/// names, is a weight of ARPCA or asks for its graph.
[[nodiscard]] RPCA_API Method default_array_method(std::span<const std::string_view> given);

/// Splits `array`, seen as ArrayShape describes. `side` takes the place of that in the options, and has the shape of
/// the array or of one sample. Throws as solve() does.
[[nodiscard]] RPCA_API ArrayDecomposition solve(const NpyArray& array, std::optional<std::size_t> sample_axis,
                                                SolverOptions options, const NpyArray* side = nullptr);

/// The side information for an array of `shape`, times `factor`. Throws std::invalid_argument if it does not fit.
[[nodiscard]] RPCA_API Matrix side_matrix(const NpyArray& side, const ArrayShape& shape, double factor = 1);
/// Moves the parts over, as floats.
[[nodiscard]] RPCA_API ArrayDecomposition as_arrays(Decomposition&& parts);

[[nodiscard]] RPCA_API Record fields(const SolverSummary& summary);
/// What a user should be told of values that could only be guessed, or nothing.
[[nodiscard]] RPCA_API std::string caveat(const SolverSummary& summary);

}  // namespace rpca
