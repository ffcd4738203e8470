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
  std::string user{};
  std::string password{};

  /// Whether `url` may hold a secret, in its login or in its query.
  [[nodiscard]] bool is_private() const { return kind != Kind::kPath && url != name; }
};

inline constexpr const char* kPasswordVariable = "RPCA_PASSWORD";

/// Whatever exists as a file is one. The password comes from the address itself, else from `password_file`, else from
/// `password`, else from the environment's `variable`. It also replaces "{password}".
/// Throws std::runtime_error if the host is missing or in doubt, or the file cannot be read.
[[nodiscard]] Address parse_address(std::string_view text, const std::string& password_file,
                                    const char* variable = kPasswordVariable, const std::string& password = {});

/// `text` with "***" for whatever looks like a password, also in an address that is misspelt.
[[nodiscard]] std::string hide_passwords(std::string_view text);

}  // namespace rpca::io
