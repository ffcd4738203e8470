#pragma once

#include <memory>

#include "cli/command.hpp"

namespace rpca::cli {

[[nodiscard]] std::unique_ptr<Command> make_plate_command();

}  // namespace rpca::cli
