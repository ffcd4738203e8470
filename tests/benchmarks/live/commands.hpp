#pragma once

#include <memory>

#include "cli/command.hpp"

namespace rpca::bench {

[[nodiscard]] std::unique_ptr<cli::Command> latency_command();
[[nodiscard]] std::unique_ptr<cli::Command> streams_command();
[[nodiscard]] std::unique_ptr<cli::Command> soak_command();

}  // namespace rpca::bench
