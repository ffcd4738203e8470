#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace rpca::io {

/// Where an input is, and how to log in to it.
struct Address {
  enum class Kind : std::uint8_t { kPath, kDevice, kRtsp, kHttp, kRemote };

  Kind kind = Kind::kPath;
  std::string url{};   ///< a path, "-", or an address with its secrets, which is for FFmpeg alone
  std::string name{};  ///< for messages
  bool has_user = false;
  bool has_password = false;
};

/// Whatever exists as a file is one. The password comes from the address itself, else from `password_file`, else from
/// the variable RPCA_PASSWORD. It also replaces "{password}".
/// Throws std::runtime_error if the address has no host or the file cannot be read.
[[nodiscard]] Address parse_address(std::string_view text, const std::string& password_file);

}  // namespace rpca::io
