#include "rpca/memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

#include "options/cgroup.hpp"

namespace rpca {

std::size_t cgroup_memory(const std::filesystem::path& memberships, const std::filesystem::path& root) {
  std::ifstream lines{memberships};
  std::string line;
  while (std::getline(lines, line) && !line.starts_with("0::/")) continue;
  std::size_t least = std::numeric_limits<std::size_t>::max();
  if (!lines) return least;
  for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
    if (std::size_t limit = 0; std::ifstream{root / group / "memory.max"} >> limit) least = std::min(least, limit);
    if (group.empty()) return least;
  }
}

std::size_t machine_memory() {
  static const std::size_t bytes = std::min(static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
                                            cgroup_memory("/proc/self/cgroup", "/sys/fs/cgroup"));
  return bytes;
}

}  // namespace rpca
