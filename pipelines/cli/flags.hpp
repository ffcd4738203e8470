#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "rpca/settings.hpp"

namespace rpca::cli {

[[nodiscard]] Flag text_flag(std::string name, std::string value_name, std::string help, std::string& target);
[[nodiscard]] Flag switch_flag(std::string name, std::string help, bool& target);

/// The target's present value is shown as the default, if it lies in the range.
[[nodiscard]] Flag number_flag(std::string name, std::string help, double& target, double min, double max);
[[nodiscard]] Flag number_flag(std::string name, std::string help, int& target, int min, int max);

/// Takes seconds, MM:SS or HH:MM:SS.
[[nodiscard]] Flag time_flag(std::string name, std::string help, double& target);

[[nodiscard]] Flag overwrite_flag(bool& target);

/// The rows of the option table that are named in `only`, or all of them.
[[nodiscard]] std::vector<Flag> settings_flags(Settings& settings, std::initializer_list<std::string_view> only = {});

void append(std::vector<Flag>& flags, std::vector<Flag> more);

}  // namespace rpca::cli
