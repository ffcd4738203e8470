#pragma once

#include <cstddef>
#include <filesystem>

namespace rpca {

/// The tightest memory limit of the control group (version 2) that `memberships` names, and of the groups above it.
[[nodiscard]] std::size_t cgroup_memory(const std::filesystem::path& memberships, const std::filesystem::path& root);

}  // namespace rpca
