#include "io/read/address.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>

namespace rpca::io {
namespace {

constexpr std::string_view kPlaceholder = "{password}";

std::string escaped(std::string_view text) {
  std::string result;
  for (const unsigned char c : text) {
    const bool plain = c < 0x80 && (std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_' || c == '~');
    result += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return result;
}

/// Text that is no valid escaping, such as "100%", stands for itself.
std::string unescaped(const std::string& text) {
  std::string plain = text;
  for (auto at = plain.find('%'); at != std::string::npos; at = plain.find('%', at + 1)) {
    unsigned char code = 0;
    const char* digits = &plain[at + 1];
    if (at + 3 > plain.size() || std::from_chars(digits, digits + 2, code, 16).ptr != digits + 2 || code == 0)
      return text;
    plain.replace(at, 3, 1, static_cast<char>(code));
  }
  return plain;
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

Address local_address(const std::string& path) {
  std::error_code ignored;
  const std::string target = std::filesystem::weakly_canonical(path, ignored);
  const bool camera = target.starts_with("/dev/video") || target.starts_with("/dev/v4l/");
  return {camera ? Address::Kind::kDevice : Address::Kind::kPath, path, path == "-" ? "standard input" : path};
}

}  // namespace

Address parse_address(std::string_view text, const std::string& password_file) {
  const std::size_t scheme_end = text.find("://");
  std::error_code ignored;
  if (scheme_end == std::string_view::npos || std::filesystem::exists(text, ignored))
    return local_address(std::string{text});
  std::string scheme{text.substr(0, scheme_end + 3)};
  std::string rest{text.substr(scheme.size())};
  for (char& c : scheme) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (scheme == "file://") return local_address(unescaped(rest.substr(rest.starts_with("localhost/") ? 9 : 0)));
  if (scheme == "v4l2://") return {Address::Kind::kDevice, rest, rest};

  std::string user;
  std::string password;
  // People leave '@', '/' and '#' in passwords unescaped, so only the last '@' is sure to end one. Without a ':'
  // before it there is no password, and an '@' after the first '/' belongs to the path.
  const std::size_t at = rest.rfind('@');
  const std::size_t colon = rest.find(':');
  if (at != std::string::npos && (colon < at || at < rest.find('/'))) {
    user = unescaped(rest.substr(0, std::min(colon, at)));
    if (colon < at) password = unescaped(rest.substr(colon + 1, at - colon - 1));
    rest.erase(0, at + 1);
  }
  if (password.empty()) password = stored_password(password_file);

  // Some cameras take "?pwd=..." or "/user=...&password=...".
  const std::size_t secrets = rest.find_first_of("?=");
  const std::string name = scheme + rest.substr(0, secrets) + (secrets == std::string::npos ? "" : "...");
  if (rest.empty() || rest.front() == '/' || rest.front() == ':') {
    throw std::runtime_error(fmt::format("the address '{}' names no host", name));
  }
  if (const std::size_t place = rest.find(kPlaceholder); place != std::string::npos) {
    rest.replace(place, kPlaceholder.size(), escaped(password));
  }
  const std::string login = user.empty() ? "" : escaped(user) + ':' + escaped(password) + '@';
  using enum Address::Kind;
  const auto kind = scheme.starts_with("rtsp") ? kRtsp : scheme == "http://" || scheme == "https://" ? kHttp : kRemote;
  return {kind, scheme + login + rest, name, !user.empty(), !password.empty()};
}

}  // namespace rpca::io
