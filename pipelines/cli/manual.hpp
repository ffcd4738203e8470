#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cli/command.hpp"

namespace rpca::cli {

/// What `rpca COMMAND --help` prints.
[[nodiscard]] std::string help_page(const Usage& usage);

/// What `rpca FLAG` prints, for --help, --version, --man-page and --bash-completion.
[[nodiscard]] std::optional<std::string> top_level_page(std::string_view flag, std::span<const Usage> usages);

}  // namespace rpca::cli
