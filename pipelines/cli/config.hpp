#pragma once

#include <set>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace rpca::cli {

[[nodiscard]] Flag config_flag(std::vector<std::string>& files);

/// Sets the arguments and flags that the TOML `files` name, other than those that are `given` already. A later file
/// overrides an earlier one. A command's --name defaults to the last file's. Returns all that are now given.
/// Throws UsageError with the file and the line. It never quotes a line, which may hold a password.
std::set<std::string> apply_config(const std::vector<std::string>& files, const Usage& usage,
                                   std::set<std::string> given);

}  // namespace rpca::cli
