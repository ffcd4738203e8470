#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rpca::cli {

/// Where a camera is and how to log in to it.
struct Address {
  enum class Kind : std::uint8_t { kRtsp, kHttp, kDevice };

  Kind kind = Kind::kRtsp;
  std::string location{};  ///< for the source element; without user and password, but its query may hold secrets
  std::string name{};      ///< for messages
  std::string user{};
  std::string password{};
};

/// Returns nothing unless `text` is an RTSP or HTTP address or a V4L2 device. The password comes from the address
/// itself, else from `password_file`, else from the variable RPCA_PASSWORD. It also replaces "{password}".
/// Throws std::runtime_error if the address has no host or the file cannot be read.
[[nodiscard]] std::optional<Address> parse_address(std::string_view text, const std::string& password_file);

}  // namespace rpca::cli
