#include "commands/watch/camera_id.hpp"

#include <fmt/core.h>

#include <cstdint>

namespace rpca::cli {

std::string camera_id(std::string_view name) {
  constexpr std::size_t kLongest = 64;
  std::string id;
  for (const char c : name.substr(0, kLongest)) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
    // A file name that begins with '-' would pass for a flag.
    if (plain || (!id.empty() && (c == '-' || c == ' '))) id += c == ' ' ? '_' : c;
  }
  if (id.size() == name.size()) return id;
  return id.empty() ? short_hash(name) : id + '-' + short_hash(name);
}

// FNV-1a.
std::string short_hash(std::string_view text) {
  std::uint32_t hash = 2166136261U;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 16777619U;
  return fmt::format("{:08x}", hash);
}

}  // namespace rpca::cli
