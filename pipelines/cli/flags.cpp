#include "cli/flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>
#include <optional>
#include <utility>

#include "rpca/options.hpp"

namespace rpca::cli {
namespace {

template <class T>
std::optional<T> parse(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional{value} : std::nullopt;
}

template <class T>
Flag ranged_flag(std::string name, std::string help, T& target, T min, T max) {
  const auto in_range = [min, max](T value) { return value >= min && value <= max; };
  auto set = [=, &target](const std::string& text) {
    const auto value = parse<T>(text);
    if (!value || !in_range(*value)) {
      throw std::invalid_argument(fmt::format("--{} takes a {}number from {} to {}, not '{}'", name,
                                              std::is_integral_v<T> ? "whole " : "", min, max, text));
    }
    target = *value;
  };
  return {std::move(name), "N", std::move(help), std::move(set), in_range(target) ? fmt::format("{}", target) : ""};
}

std::optional<double> parse_time(std::string_view text) {
  double seconds = 0;
  for (int field = 0; field < 3; ++field) {
    const std::size_t colon = text.find(':');
    const auto value = parse<double>(text.substr(0, colon));
    if (!value || !std::isfinite(*value) || std::signbit(*value)) break;
    seconds = 60 * seconds + *value;
    if (colon == std::string_view::npos) return seconds;
    text.remove_prefix(colon + 1);
  }
  return std::nullopt;
}

Flag setting_flag(Settings& settings, const Option& option) {
  Flag flag{std::string{option.name}, std::string{option.placeholder}, std::string{option.help},
            [&settings, &option](const std::string& text) { set_option(settings, option, text); }};
  if (!std::holds_alternative<Switch>(option.kind)) flag.default_text = option_text(settings, option);
  for (const ChoiceName& choice : choices(option)) flag.choices.emplace_back(choice.name);
  return flag;
}

}  // namespace

Flag text_flag(std::string name, std::string value_name, std::string help, std::string& target) {
  // An empty value is nearly always an unset shell variable, and would pass for a flag that was never given.
  auto set = [name, &target](const std::string& text) {
    if (text.empty()) throw std::invalid_argument(fmt::format("the value for {} is empty", name));
    target = text;
  };
  return {std::move(name), std::move(value_name), std::move(help), std::move(set), target};
}

Flag switch_flag(std::string name, std::string help, bool& target) {
  return {std::move(name), "", std::move(help), [&target](const std::string& text) { target = text == "true"; }};
}

Flag number_flag(std::string name, std::string help, double& target, double min, double max) {
  return ranged_flag(std::move(name), std::move(help), target, min, max);
}

Flag number_flag(std::string name, std::string help, int& target, int min, int max) {
  return ranged_flag(std::move(name), std::move(help), target, min, max);
}

Flag time_flag(std::string name, std::string help, double& target) {
  auto set = [name, &target](const std::string& text) {
    const auto seconds = parse_time(text);
    if (!seconds)
      throw std::invalid_argument(fmt::format("--{} takes seconds, MM:SS or HH:MM:SS, not '{}'", name, text));
    target = *seconds;
  };
  return {std::move(name), "TIME", std::move(help), std::move(set)};
}

Flag overwrite_flag(bool& target) { return switch_flag("overwrite", "Replace outputs that exist already.", target); }

std::vector<Flag> settings_flags(Settings& settings, std::initializer_list<std::string_view> only) {
  std::vector<Flag> flags;
  for (const std::string_view name : only) flags.push_back(setting_flag(settings, find_option(name)));
  if (!flags.empty()) return flags;
  for (const Option& option : options()) flags.push_back(setting_flag(settings, option));
  return flags;
}

void append(std::vector<Flag>& flags, std::vector<Flag> more) { std::ranges::move(more, std::back_inserter(flags)); }

}  // namespace rpca::cli
