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
std::string list_names(const auto& rows) {
  std::string names;
  for (const auto& row : rows) names += fmt::format("{}{}", names.empty() ? "" : ", ", row.name);
  return names;
}
std::string allowed(const MethodChoice& /*kind*/) { return list_names(methods()); }
std::string allowed(const TristateChoice& /*kind*/) { return list_names(tristates()); }

const MethodName* find_method(Method method) {
  const auto found = std::ranges::find(methods(), method, &MethodName::method);
  return found == methods().end() ? nullptr : &*found;
}

const TristateName* find_tristate(Tristate state) {
  const auto found = std::ranges::find(tristates(), state, &TristateName::state);
  return found == tristates().end() ? nullptr : &*found;
}

template <class T>
std::string to_text(const T& value) {
  return fmt::format("{}", value);
}
std::string to_text(Method method) {
  const MethodName* named = find_method(method);
  return named != nullptr ? std::string{named->name} : to_text(static_cast<int>(method));
}
std::string to_text(Tristate state) {
  const TristateName* named = find_tristate(state);
  return named != nullptr ? std::string{named->name} : to_text(static_cast<int>(state));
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
std::optional<Method> parse(const MethodChoice& /*kind*/, std::string_view text) {
  const auto found = std::ranges::find(methods(), text, &MethodName::name);
  if (found == methods().end()) return std::nullopt;
  return found->method;
}
std::optional<Tristate> parse(const TristateChoice& /*kind*/, std::string_view text) {
  const auto found = std::ranges::find(tristates(), text, &TristateName::name);
  if (found == tristates().end()) return std::nullopt;
  return found->state;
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
bool accepts(const MethodChoice& /*kind*/, Method value) { return find_method(value) != nullptr; }
bool accepts(const TristateChoice& /*kind*/, Tristate value) { return find_tristate(value) != nullptr; }

[[noreturn]] void refuse(const Option& option, std::string_view value) {
  const char* what = "";
  if (std::holds_alternative<Number<int>>(option.kind)) what = "a whole number from ";
  if (std::holds_alternative<Number<double>>(option.kind)) what = "a number from ";
  if (std::holds_alternative<MethodChoice>(option.kind) || std::holds_alternative<TristateChoice>(option.kind)) {
    what = "one of ";
  }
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
