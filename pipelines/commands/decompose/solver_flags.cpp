#include "commands/decompose/solver_flags.hpp"

#include <fmt/core.h>

#include <cctype>
#include <limits>

#include "cli/flags.hpp"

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
  if (methods.empty()) return flag;
  const auto check = [this, methods, what = "--" + flag.name] { check_method(what, methods, settings_.method); };
  flag.help = fmt::format("({}) {}", names(methods), flag.help);
  flag.set = [this, check, set = std::move(flag.set)](const std::string& text) {
    set(text);
    checks_.emplace_back(check);
  };
  return flag;
}

std::vector<Flag> SolverFlags::flags() {
  std::vector<Flag> flags = settings_flags(settings_, {"method", "threads"});
  flags.front().help = "How the data is split.";
  for (const SolverOption& option : solver_options()) {
    Flag flag = std::visit([&](auto member) { return flag_for(option, options_.*member); }, option.member);
    flags.push_back(only_for({option.methods.begin(), option.methods.end()}, std::move(flag)));
  }
  return flags;
}

SolverOptions SolverFlags::options() const {
  SolverOptions options = options_;
  options.method = settings_.method;
  options.threads = settings_.threads;
  try {
    for (const auto& check : checks_) check();
    validate(options);
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
  return options;
}

}  // namespace rpca::cli
