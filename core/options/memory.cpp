#include "rpca/memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

#include "options/cgroup.hpp"

namespace rpca {
namespace {

constexpr std::size_t kNoLimit = std::numeric_limits<std::size_t>::max();

// A container may have its own group mounted as the top, and then only the last step finds a file.
std::size_t tightest_limit(const std::filesystem::path& top, std::filesystem::path group, const char* file) {
  for (std::size_t least = kNoLimit;; group = group.parent_path()) {
    if (std::size_t limit = 0; std::ifstream{top / group / file} >> limit) least = std::min(least, limit);
    if (group.empty()) return least;
  }
}

}  // namespace

std::size_t cgroup_memory(const std::filesystem::path& memberships, const std::filesystem::path& root) {
  std::size_t least = kNoLimit;
  std::ifstream lines{memberships};
  // Each line is id:controllers:path, and version 2 names no controllers.
  for (std::string id, controllers, path;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    const std::filesystem::path group = std::filesystem::path{path}.relative_path();
    if (controllers.empty()) {
      least = std::min(least, tightest_limit(root, group, "memory.max"));
    } else if (controllers.find("memory") != std::string::npos) {
      least = std::min(least, tightest_limit(root / controllers, group, "memory.limit_in_bytes"));
    }
  }
  return least;
}

std::size_t machine_memory() {
  static const std::size_t bytes = std::min(static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
                                            cgroup_memory("/proc/self/cgroup", "/sys/fs/cgroup"));
  return bytes;
}

}  // namespace rpca
