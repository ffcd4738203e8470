#include "commands/decompose/solver_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <limits>

#include "cli/flags.hpp"
#include "rpca/array_solver.hpp"

namespace rpca::cli {
namespace {

// The ranges are the library's, and validate() names them.
template <class T>
Flag flag_for(const SolverOption& option, T& target) {
  constexpr T kHuge = 1'000'000'000;
  return number_flag(std::string{option.name}, std::string{option.help}, target, T{0}, kHuge);
}

Flag flag_for(const SolverOption& option, std::optional<double>& target) {
  auto value = std::make_shared<double>(std::numeric_limits<double>::quiet_NaN());
  Flag flag = flag_for(option, *value);
  flag.set = [set = std::move(flag.set), value, &target](const std::string& text) {
    set(text);
    target = *value;
  };
  return flag;
}

// Every switch is on by default.
Flag flag_for(const SolverOption& option, bool& target) {
  auto off = std::make_shared<bool>();
  const auto initial = static_cast<char>(std::tolower(option.help.front()));
  Flag flag =
      switch_flag(fmt::format("no-{}", option.name), fmt::format("Do not {}{}", initial, option.help.substr(1)), *off);
  flag.set = [set = std::move(flag.set), off, &target](const std::string& text) {
    set(text);
    target = !*off;
  };
  return flag;
}

Flag flag_for(const SolverOption& option, Loss& loss) {
  return {std::string{option.name}, "KIND",
          std::string{option.help}, [&loss](const std::string& text) { loss = parse_loss(text); },
          std::string{name(loss)},  {std::string{name(Loss::kColumns)}, std::string{name(Loss::kElements)}}};
}

}  // namespace

Flag SolverFlags::only_for(const std::vector<Method>& methods, Flag flag) {
  if (!methods.empty()) flag.help = fmt::format("({}) {}", names(methods), flag.help);
  flag.set = [this, methods, name = flag.name, set = std::move(flag.set)](const std::string& text) {
    set(text);
    given_.emplace_back(name, methods);
  };
  return flag;
}

std::vector<Flag> SolverFlags::flags() {
  std::vector<Flag> flags = settings_flags(settings_, {"method", "threads"});
  Flag& method = flags.front();
  method.help =
      "How the data is split. Without it, video gets arpca, and an array or a table gets wrpca unless --graph-out or a "
      "lambda is given.";
  method.default_text.clear();
  method = only_for({}, std::move(method));
  for (const SolverOption& option : solver_options()) {
    Flag flag = std::visit([&](auto member) { return flag_for(option, options_.*member); }, option.member);
    flags.push_back(only_for({option.methods.begin(), option.methods.end()}, std::move(flag)));
  }
  return flags;
}

SolverOptions SolverFlags::options(bool for_array) const {
  SolverOptions options = options_;
  std::vector<std::string_view> given;
  given.reserve(given_.size());
  for (const auto& [name, methods] : given_) given.emplace_back(name);
  const bool is_named = std::ranges::count(given, "method") > 0;
  options.method = for_array && !is_named ? default_array_method(given) : settings_.method;
  options.threads = settings_.threads;
  try {
    for (const auto& [name, methods] : given_) check_method("--" + name, methods, options.method);
    validate(options);
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
  return options;
}

}  // namespace rpca::cli
