#include "io/read/address.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <cstring>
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

std::string stored_password(const std::string& path, const char* variable) {
  if (path.empty()) {
    const char* password = std::getenv(variable);
    return password != nullptr ? password : "";
  }
  std::ifstream file{path};
  std::array<char, 1024> line{};
  file.getline(line.data(), line.size());
  // Without its name, in case the password itself was given for it.
  if (!file.is_open() || file.bad()) {
    throw std::system_error(errno, std::generic_category(), "cannot read the password file");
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
  const std::string name = path == "-" ? "standard input" : path;
  return {camera ? Address::Kind::kDevice : Address::Kind::kPath, path,
          std::filesystem::exists(path, ignored) ? name : hide_passwords(name)};
}

/// Whether `text` can be read as HOST[:PORT] and a path.
bool begins_with_host(std::string_view text) {
  const std::size_t end = std::min(text.find_first_of("/?#"), text.size());
  // No address has one of these ahead of an '@'.
  if (const std::size_t at = text.rfind('@'); at != std::string_view::npos && text.find_first_of(" #") < at)
    return false;
  const std::size_t bracket = text.starts_with('[') ? text.find(']') : 0;
  if (bracket >= end) return false;
  const std::size_t colon = std::min(text.find(':', bracket), end);
  const bool has_name =
      colon > 0 && text.substr(bracket, colon - bracket).find_first_of("@!$&'()*+,;=%{ ") == std::string_view::npos;
  return has_name && (colon == end || text.find_first_not_of("0123456789", colon + 1) >= end);
}

// People leave '@', '/' and '#' in passwords unescaped, and '@' in queries. A wrong guess would send the password, or a
// part of it, to another host.
std::size_t find_host(std::string_view text) {
  std::size_t host = 0;
  while (!begins_with_host(text.substr(host))) {
    host = text.find('@', host) + 1;
    if (host == 0) throw std::runtime_error("the address names no host, or has a port that is no number");
  }
  const std::size_t later = text.find('@', host);
  if (later == std::string_view::npos) return host;
  const bool in_query = text.find('=', text.find('?', host)) < later;
  const bool ends_no_password = text.find(':') > text.rfind('@');
  if (in_query || ends_no_password) return host;
  throw std::runtime_error("it is not clear where the address's host begins; write '@' in a password or a path as %40");
}

}  // namespace

Address parse_address(std::string_view text, const std::string& password_file, const char* variable,
                      const std::string& password) {
  const std::size_t scheme_end = text.find("://");
  std::error_code ignored;
  if (scheme_end == std::string_view::npos || std::filesystem::exists(text, ignored))
    return local_address(std::string{text});
  std::string scheme{text.substr(0, scheme_end + 3)};
  std::string rest{text.substr(scheme.size())};
  for (char& c : scheme) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (scheme == "file://") return local_address(unescaped(rest.substr(rest.starts_with("localhost/") ? 9 : 0)));
  if (scheme == "v4l2://") return {Address::Kind::kDevice, rest, rest};

  using enum Address::Kind;
  Address address{scheme.starts_with("rtsp") ? kRtsp : scheme == "http://" || scheme == "https://" ? kHttp : kRemote};
  if (const std::size_t host = find_host(rest); host > 0) {
    const std::string login = rest.substr(0, host - 1);
    const std::size_t colon = login.find(':');
    address.user = unescaped(login.substr(0, colon));
    if (colon != std::string::npos) address.password = unescaped(login.substr(colon + 1));
    rest.erase(0, host);
  }
  if (address.password.empty() || address.password == kPlaceholder) {
    address.password = password.empty() || !password_file.empty() ? stored_password(password_file, variable) : password;
  }

  // Some cameras take "?pwd=..." or "/user=...&password=...".
  const std::size_t secrets = std::min(rest.find_first_of("?=#"), rest.find(kPlaceholder));
  address.name = hide_passwords(scheme) + rest.substr(0, secrets) + (secrets == std::string::npos ? "" : "...");
  for (std::size_t place = 0; (place = rest.find(kPlaceholder, place)) != std::string::npos;) {
    rest.replace(place, kPlaceholder.size(), escaped(address.password));
  }
  const std::string login = address.user.empty() ? "" : escaped(address.user) + ':' + escaped(address.password) + '@';
  constexpr std::size_t kLongestRtspLogin = 128;  // FFmpeg would cut it short, and fail to log in
  if (address.kind == kRtsp && login.size() > kLongestRtspLogin) {
    throw std::runtime_error("the user name and the password are longer than RTSP's 127 characters, once escaped");
  }
  address.url = scheme + login + rest;
  return address;
}

std::string hide_passwords(std::string_view text) {
  constexpr auto kNone = std::string::npos;
  constexpr std::string_view kHidden = "***";
  std::string hidden{text};
  // From the colon of a word, other than a scheme's, to its last '@'. In an address or in quotes it may hold spaces.
  for (auto colon = hidden.find(':'); colon != kNone; colon = hidden.find(':', colon + 1)) {
    const std::size_t word = hidden.find_last_of(" '", colon) + 1;
    const std::size_t at = hidden.find('@', colon);
    const bool is_first = hidden.find(':', word) == colon;
    if (at == kNone || (is_first && hidden.compare(colon, 3, "://") == 0)) continue;
    const bool may_hold_spaces = hidden.find("://", word) < colon || (word > 0 && hidden[word - 1] == '\'');
    if (hidden[colon + 1] == ' ' || hidden.find(may_hold_spaces ? "': " : " ", colon) < at) continue;
    const std::size_t end = std::min(hidden.find("' ", at), hidden.find("': ", at));
    hidden.replace(colon + 1, hidden.rfind('@', may_hold_spaces ? end : hidden.find(' ', at)) - colon - 1, kHidden);
  }
  for (auto equals = hidden.find('='); equals != kNone; equals = hidden.find('=', equals + 1)) {
    const std::size_t key = hidden.find_last_of(" '/?&", equals) + 1;
    const std::string name = hidden.substr(key, equals - key);
    if (strcasestr(name.c_str(), "pass") == nullptr && strcasestr(name.c_str(), "pwd") == nullptr) continue;
    hidden.replace(equals + 1, hidden.find_first_of(" '", equals) - equals - 1, kHidden);
  }
  return hidden;
}

}  // namespace rpca::io
