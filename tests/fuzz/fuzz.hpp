#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <string>
#include <string_view>

namespace rpca::fuzz {

/// Each target defines this. It may refuse `input` as its reader's header says, and must do nothing worse.
void take(std::string_view input);

/// The name of a file in memory that holds `bytes` until the next call.
inline std::string as_file(std::string_view bytes) {
  static const std::string name = "/proc/self/fd/" + std::to_string(memfd_create("fuzz", 0));
  std::ofstream{name, std::ios::binary} << bytes;
  return name;
}

}  // namespace rpca::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  rpca::fuzz::take({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
