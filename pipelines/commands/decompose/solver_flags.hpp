#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cli/command.hpp"
#include "rpca/settings.hpp"
#include "rpca/solver_options.hpp"

namespace rpca::cli {

/// The solver's options as flags.
class SolverFlags {
 public:
  /// They write into this object.
  [[nodiscard]] std::vector<Flag> flags();

  /// Names `methods` in the flag's help, and makes it an error with any other.
  [[nodiscard]] Flag only_for(const std::vector<Method>& methods, Flag flag);

  /// Throws UsageError if a flag was given that the method would ignore, or a value is out of range.
  [[nodiscard]] SolverOptions options(bool for_array) const;

 private:
  Settings settings_;
  SolverOptions options_;
  std::vector<std::pair<std::string, std::vector<Method>>> given_;  // each flag, and the methods that take it
};

}  // namespace rpca::cli
