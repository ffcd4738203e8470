#include "watch/address.hpp"

#include <fmt/core.h>
#include <glib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <system_error>

namespace rpca::cli {
namespace {

using Text = std::unique_ptr<char, decltype(&g_free)>;

constexpr std::string_view kPlaceholder = "{password}";

/// Text that is no valid escaping, such as "100%", stands for itself.
std::string unescaped(const std::string& text) {
  const Text plain{g_uri_unescape_string(text.c_str(), nullptr), g_free};
  return plain ? plain.get() : text;
}

std::string stored_password(const std::string& path) {
  if (path.empty()) {
    const char* password = std::getenv("RPCA_PASSWORD");
    return password != nullptr ? password : "";
  }
  std::ifstream file{path};
  std::array<char, 1024> line{};
  file.getline(line.data(), line.size());
  if (!file.is_open() || file.bad()) {
    throw std::system_error(errno, std::generic_category(), fmt::format("cannot read the password file '{}'", path));
  }
  std::string_view password = line.data();
  if (password.starts_with("\xEF\xBB\xBF")) password.remove_prefix(3);
  if (password.ends_with('\r')) password.remove_suffix(1);
  if (password.empty() || file.fail()) {
    throw std::runtime_error(fmt::format("the first line of '{}' should hold the password, as UTF-8", path));
  }
  return std::string{password};
}

std::optional<Address> parse_device(std::string_view text) {
  const bool named = text.starts_with("v4l2://");
  const std::string path{named ? text.substr(7) : text};
  std::error_code ignored;
  const std::string target = std::filesystem::weakly_canonical(path, ignored);
  if (!named && !target.starts_with("/dev/video") && !target.starts_with("/dev/v4l/")) return std::nullopt;
  return Address{.kind = Address::Kind::kDevice, .location = path, .name = path};
}

}  // namespace

std::optional<Address> parse_address(std::string_view text, const std::string& password_file) {
  const std::size_t scheme_end = text.find("://");
  if (scheme_end == std::string_view::npos) return parse_device(text);
  std::string scheme{text.substr(0, scheme_end + 3)};
  std::ranges::transform(scheme, scheme.begin(), g_ascii_tolower);
  const bool http = scheme == "http://" || scheme == "https://";
  if (!http && !scheme.starts_with("rtsp")) return parse_device(text);

  Address address{.kind = http ? Address::Kind::kHttp : Address::Kind::kRtsp};
  std::string rest{text.substr(scheme.size())};
  // People leave '@', '/' and '#' in passwords unescaped, so only the last '@' is sure to end one. Without a ':'
  // before it there is no password, and an '@' after the first '/' belongs to the path.
  const std::size_t at = rest.rfind('@');
  const std::size_t colon = rest.find(':');
  if (at != std::string::npos && (colon < at || at < rest.find('/'))) {
    address.user = unescaped(rest.substr(0, std::min(colon, at)));
    if (colon < at) address.password = unescaped(rest.substr(colon + 1, at - colon - 1));
    rest.erase(0, at + 1);
  }
  if (address.password.empty()) address.password = stored_password(password_file);

  // Some cameras take "?pwd=..." or "/user=...&password=...".
  const std::size_t secrets = rest.find_first_of("?=");
  address.name = scheme + rest.substr(0, secrets) + (secrets == std::string::npos ? "" : "...");
  if (rest.empty() || rest.front() == '/' || rest.front() == ':') {
    throw std::runtime_error(fmt::format("the address '{}' names no host", address.name));
  }
  if (const std::size_t place = rest.find(kPlaceholder); place != std::string::npos) {
    const Text escaped{g_uri_escape_string(address.password.c_str(), nullptr, FALSE), g_free};
    rest.replace(place, kPlaceholder.size(), escaped.get());
  }
  address.location = scheme + rest;
  return address;
}

}  // namespace rpca::cli
