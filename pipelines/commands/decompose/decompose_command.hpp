#pragma once

#include <memory>

#include "cli/command.hpp"

namespace rpca::cli {

/// `rpca decompose`: solves one whole matrix, cube or clip.
[[nodiscard]] std::unique_ptr<Command> make_decompose_command();

}  // namespace rpca::cli
