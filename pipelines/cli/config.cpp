// With toml++, because CLI11 2.1 ends a string at a '#' and knows no escapes, which spoils passwords and commands.
#include "cli/config.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <ranges>
#include <system_error>

namespace rpca::cli {
namespace {

toml::table read_table(const std::string& path) {
  constexpr std::size_t kLargestFile = 1 << 20;
  std::ifstream file{path, std::ios::binary};
  std::string text(kLargestFile, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) {
    throw UsageError(fmt::format("cannot read '{}': {}", path, std::generic_category().message(errno)));
  }
  if (!file.eof()) throw UsageError(fmt::format("'{}' is too large for settings: it has 1 MiB or more", path));
  text.resize(file.gcount());
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw UsageError(fmt::format(
        "'{}', line {}: this is not TOML; write each name once, as name = 'text', name = 12 or name = true, in UTF-8",
        path, error.source().begin.line));
  }
}

// The argument INPUT has the key "input".
const Flag& flag_for(const toml::key& spelled, const Usage& usage) {
  std::string key{spelled.str()};
  std::ranges::replace(key, '_', '-');
  for (const std::vector<Flag>* flags : {&usage.arguments, &usage.flags}) {
    for (const Flag& flag : *flags) {
      if (strcasecmp(flag.name.c_str(), key.c_str()) == 0) return flag;
    }
  }
  throw std::invalid_argument(
      fmt::format("there is no setting '{}'; see {} {} --help", key, program_name(), usage.name));
}

std::string text_of(const toml::node& value, const Flag& flag) {
  if (const auto* on = value.as_boolean(); on != nullptr && flag.value_name.empty())
    return on->get() ? "true" : "false";
  if (flag.value_name.empty()) throw std::invalid_argument(fmt::format("{} takes true or false", flag.name));
  if (const auto* text = value.as_string()) return text->get();
  // A number may not come back as it was written.
  if (const auto* whole = value.as_integer(); whole != nullptr && !flag.is_secret) return std::to_string(whole->get());
  if (const auto* number = value.as_floating_point(); number != nullptr && !flag.is_secret)
    return fmt::format("{}", number->get());
  throw std::invalid_argument(
      fmt::format("{} takes {}text in quotes", flag.name, flag.is_secret ? "" : "a number, or "));
}

void set_from(const toml::node& value, const Flag& flag) {
  const toml::array* list = value.as_array();
  if (list == nullptr || list->empty() || !flag.repeats) return flag.set(text_of(value, flag));
  for (const toml::node& item : *list) flag.set(text_of(item, flag));
}

}  // namespace

Flag config_flag(std::vector<std::string>& files) {
  return {.name = "config",
          .value_name = "FILE",
          .help =
              "Take flags from this TOML file, in lines such as timeout = 5. It may also give input and password. The "
              "command line overrides it, and so does a later --config.",
          .set = [&files](const std::string& name) { files.push_back(name); },
          .repeats = true};
}

std::set<std::string> apply_config(const std::vector<std::string>& files, const Usage& usage,
                                   std::set<std::string> given) {
  for (const std::string& path : std::views::reverse(files)) {
    for (const auto& [key, value] : read_table(path)) {
      try {
        if (value.is_table()) throw std::invalid_argument("settings have no sections; use a file for each camera");
        const Flag& flag = flag_for(key, usage);
        if (given.insert(flag.name).second) set_from(value, flag);
      } catch (const std::invalid_argument& error) {
        throw UsageError(fmt::format("'{}', line {}: {}", path, key.source().begin.line, error.what()));
      }
    }
  }
  const auto name = std::ranges::find(usage.flags, "name", &Flag::name);
  if (!files.empty() && name != usage.flags.end() && !given.contains("name")) {
    name->set(std::filesystem::path{files.back()}.stem());
  }
  return given;
}

}  // namespace rpca::cli
