#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "rpca/api.hpp"
#include "rpca/method.hpp"
#include "rpca/settings.hpp"

// Each setting is described once. Properties, flags, validation and the reference page all read the same row.
// Names and help texts are string literals, so their data() ends in a null.
namespace rpca {

template <class T>
struct Number {
  T Settings::* member;
  T min;
  T max;
};

struct Switch {
  bool Settings::* member;
};

struct Text {
  std::string Settings::* member;
  /// Throws std::invalid_argument for text that cannot be used.
  void (*check)(std::string_view) = nullptr;
};

/// A value of an enum, by one of the names that choices() gives.
template <class T>
struct Choice {
  T Settings::* member;
};

using MethodChoice = Choice<Method>;
using TristateChoice = Choice<Tristate>;
using PolarityChoice = Choice<Polarity>;

enum class OptionGroup : std::uint8_t { kModel, kMask, kEvents, kStorage };

struct Option {
  std::string_view name;
  std::string_view help;
  std::variant<Number<int>, Number<double>, Switch, Text, MethodChoice, TristateChoice, PolarityChoice> kind;
  std::string_view placeholder;  ///< stands for the value in a usage line; empty for a Switch
  OptionGroup group = OptionGroup::kModel;
  bool adjustable = false;  ///< whether a running stream takes a new value
};

struct MethodName {
  Method method;
  std::string_view name;
  std::string_view help;
};

struct ChoiceName {
  int value;  ///< of the enum
  std::string_view name;
  std::string_view help;
};

[[nodiscard]] RPCA_API std::span<const Option> options();
[[nodiscard]] RPCA_API std::span<const MethodName> methods();
/// Empty for an option that is no Choice.
[[nodiscard]] RPCA_API std::span<const ChoiceName> choices(const Option& option);

/// Throws std::invalid_argument if there is no such option.
[[nodiscard]] RPCA_API const Option& find_option(std::string_view name);

/// A heading, such as "Model".
[[nodiscard]] RPCA_API std::string_view group_title(OptionGroup group);

/// What the option takes, such as "2 to 1024". Empty for free text.
[[nodiscard]] RPCA_API std::string allowed_values(const Option& option);

/// The option's value, in a form that set_option() reads back exactly.
[[nodiscard]] RPCA_API std::string option_text(const Settings& settings, const Option& option);

/// Reads numbers the same way in every locale. Throws as validate() does, and then leaves `settings` alone.
RPCA_API void set_option(Settings& settings, const Option& option, std::string_view text);

/// Throws std::invalid_argument naming the option, its value and the allowed range. NaN is in no range.
RPCA_API void validate(const Settings& settings, const Option& option);
RPCA_API void validate(const Settings& settings);

}  // namespace rpca
