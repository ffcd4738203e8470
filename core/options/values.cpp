#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <stdexcept>

#include "rpca/options.hpp"

namespace rpca {
namespace {

template <class T>
std::string allowed(const Number<T>& kind) {
  return fmt::format("{} to {}", kind.min, kind.max);
}
std::string allowed(const Switch& /*kind*/) { return "true or false"; }
std::string allowed(const Text& /*kind*/) { return {}; }
template <class T>
std::span<const ChoiceName> names_of(const Choice<T>& kind) {
  return choices({.name = {}, .help = {}, .kind = kind, .placeholder = {}});
}
template <class T>
std::string allowed(const Choice<T>& kind) {
  std::string names;
  for (const ChoiceName& row : names_of(kind)) names += fmt::format("{}{}", names.empty() ? "" : ", ", row.name);
  return names;
}

template <class T>
const ChoiceName* find_choice(T value) {
  const std::span<const ChoiceName> rows = names_of(Choice<T>{});
  const auto found = std::ranges::find(rows, static_cast<int>(value), &ChoiceName::value);
  return found == rows.end() ? nullptr : &*found;
}

template <class T>
std::string to_text(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    const ChoiceName* named = find_choice(value);
    return named != nullptr ? std::string{named->name} : to_text(static_cast<int>(value));
  } else {
    return fmt::format("{}", value);
  }
}

template <class T>
std::optional<T> parse(const Number<T>& /*kind*/, std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}
std::optional<bool> parse(const Switch& /*kind*/, std::string_view text) {
  if (text == "true" || text == "yes" || text == "on" || text == "1") return true;
  if (text == "false" || text == "no" || text == "off" || text == "0") return false;
  return std::nullopt;
}
std::optional<std::string> parse(const Text& /*kind*/, std::string_view text) { return std::string{text}; }
template <class T>
std::optional<T> parse(const Choice<T>& kind, std::string_view text) {
  const std::span<const ChoiceName> rows = names_of(kind);
  const auto found = std::ranges::find(rows, text, &ChoiceName::name);
  if (found == rows.end()) return std::nullopt;
  return static_cast<T>(found->value);
}

template <class T>
bool accepts(const Number<T>& kind, T value) {
  return value >= kind.min && value <= kind.max;
}
bool accepts(const Switch& /*kind*/, bool /*value*/) { return true; }
bool accepts(const Text& kind, const std::string& value) {
  if (kind.check != nullptr) kind.check(value);
  return true;
}
template <class T>
bool accepts(const Choice<T>& /*kind*/, T value) {
  return find_choice(value) != nullptr;
}

[[noreturn]] void refuse(const Option& option, std::string_view value) {
  const char* what = "";
  if (std::holds_alternative<Number<int>>(option.kind)) what = "a whole number from ";
  if (std::holds_alternative<Number<double>>(option.kind)) what = "a number from ";
  if (!choices(option).empty()) what = "one of ";
  throw std::invalid_argument(
      fmt::format("{} is '{}', but must be {}{}", option.name, value, what, allowed_values(option)));
}

}  // namespace

const Option& find_option(std::string_view name) {
  const auto found = std::ranges::find(options(), name, &Option::name);
  if (found == options().end()) throw std::invalid_argument(fmt::format("there is no option '{}'", name));
  return *found;
}

std::string allowed_values(const Option& option) {
  return std::visit([](const auto& kind) { return allowed(kind); }, option.kind);
}

std::string option_text(const Settings& settings, const Option& option) {
  return std::visit([&](const auto& kind) { return to_text(settings.*kind.member); }, option.kind);
}

void set_option(Settings& settings, const Option& option, std::string_view text) {
  std::visit(
      [&](const auto& kind) {
        auto value = parse(kind, text);
        if (!value || !accepts(kind, *value)) refuse(option, text);
        settings.*kind.member = std::move(*value);
      },
      option.kind);
}

void validate(const Settings& settings, const Option& option) {
  if (!std::visit([&](const auto& kind) { return accepts(kind, settings.*kind.member); }, option.kind)) {
    refuse(option, option_text(settings, option));
  }
}

void validate(const Settings& settings) {
  for (const Option& option : options()) validate(settings, option);
}

}  // namespace rpca
