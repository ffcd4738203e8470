#include "rpca/memory.hpp"

#include <unistd.h>

namespace rpca {

std::size_t machine_memory() {
  static const std::size_t bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return bytes;
}

}  // namespace rpca
