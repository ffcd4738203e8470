#pragma once

#include <memory>

#include "cli/command.hpp"

namespace rpca::cli {

[[nodiscard]] std::unique_ptr<Command> make_watch_command();

}  // namespace rpca::cli
