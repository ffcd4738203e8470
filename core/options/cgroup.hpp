#pragma once

#include <cstddef>
#include <filesystem>

namespace rpca {

/// The tightest memory limit of the control groups that `memberships` names, in version 1 or 2, and of those above.
[[nodiscard]] std::size_t cgroup_memory(const std::filesystem::path& memberships, const std::filesystem::path& root);

}  // namespace rpca
