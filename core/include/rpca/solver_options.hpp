#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "rpca/api.hpp"
#include "rpca/solver.hpp"

// Each weight and switch of the solvers is described once. Flags and Python keywords read the same row.
namespace rpca {

struct SolverOption {
  std::string_view name;
  std::string_view help;  ///< of a switch, an order that "Do not" can go before
  std::variant<int SolverOptions::*, double SolverOptions::*, std::optional<double> SolverOptions::*,
               bool SolverOptions::*, Loss SolverOptions::*>
      member;
  std::span<const Method> methods{};  ///< that take it; none stands for all
};

/// validate() has the ranges.
[[nodiscard]] RPCA_API std::span<const SolverOption> solver_options();

/// Such as "arpca" or "columns".
[[nodiscard]] RPCA_API std::string_view name(Method method);
[[nodiscard]] RPCA_API std::string_view name(Loss loss);
/// With commas between them.
[[nodiscard]] RPCA_API std::string names(std::span<const Method> methods);
/// Throws std::invalid_argument for a name that is no Loss's.
[[nodiscard]] RPCA_API Loss parse_loss(std::string_view text);

/// Throws std::invalid_argument if `what`, which the user gave, is for other methods than `method`.
RPCA_API void check_method(std::string_view what, std::span<const Method> methods, Method method);

}  // namespace rpca
