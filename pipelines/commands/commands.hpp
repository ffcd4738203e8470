#pragma once

#include <memory>

#include "cli/command.hpp"

namespace rpca::cli {

[[nodiscard]] std::unique_ptr<Command> make_split_command();
[[nodiscard]] std::unique_ptr<Command> make_plate_command();
[[nodiscard]] std::unique_ptr<Command> make_watch_command();
[[nodiscard]] std::unique_ptr<Command> make_decompose_command();

}  // namespace rpca::cli
