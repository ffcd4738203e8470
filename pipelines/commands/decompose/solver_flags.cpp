#include "commands/decompose/solver_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "cli/flags.hpp"
#include "rpca/options.hpp"

namespace rpca::cli {
namespace {

// The ranges are the library's, and validate() names them.
template <class T>
Flag any_number(std::string name, std::string help, T& target) {
  constexpr T kHuge = 1'000'000'000;
  return number_flag(std::move(name), std::move(help), target, T{0}, kHuge);
}

Flag any_number(std::string name, std::string help, std::optional<double>& target) {
  auto value = std::make_shared<double>(std::numeric_limits<double>::quiet_NaN());
  Flag flag = any_number(std::move(name), std::move(help), *value);
  flag.set = [set = std::move(flag.set), value, &target](const std::string& text) {
    set(text);
    target = *value;
  };
  return flag;
}

Flag loss_flag(Loss& loss) {
  auto set = [&loss](const std::string& text) {
    if (text != "columns" && text != "elements") {
      throw std::invalid_argument(fmt::format("--loss takes columns or elements, not '{}'", text));
    }
    loss = text == "columns" ? Loss::kColumns : Loss::kElements;
  };
  return {"loss", "KIND",    "Whether outliers are whole samples or single values.",
          set,    "columns", {"columns", "elements"}};
}

}  // namespace

std::string_view method_name(Method method) { return std::ranges::find(methods(), method, &MethodName::method)->name; }

Flag SolverFlags::only_for(std::initializer_list<Method> methods, Flag flag) {
  std::string names;
  for (const Method method : methods) names += fmt::format("{}{}", names.empty() ? "" : ", ", method_name(method));
  const auto check = [this, names, name = flag.name, allowed = std::vector(methods)] {
    if (std::ranges::count(allowed, settings_.method) > 0) return;
    throw UsageError(fmt::format("--{} is for {}, but the method is {}", name, names, method_name(settings_.method)));
  };
  flag.help = fmt::format("({}) {}", names, flag.help);
  flag.set = [this, check, set = std::move(flag.set)](const std::string& text) {
    set(text);
    checks_.emplace_back(check);
  };
  return flag;
}

std::vector<Flag> SolverFlags::flags() {
  using enum Method;
  std::vector<Flag> flags = settings_flags(settings_, {"method", "threads"});
  flags.front().help = "How the data is split.";
  append(
      flags,
      {any_number("lambda",
                  "Weight of the sparse part, in units of 1 / sqrt(max(rows, columns)): 3.5 for arpca, "
                  "otherwise 1. "
                  "More leaves more in the low-rank part. For lrr it has no unit and is 0.5.",
                  options_.lambda),
       only_for({kArpca}, any_number("lambda2", "Weight of the graph.", options_.lambda2)),
       only_for({kArpca}, any_number("lambda3", "Weight of D - DS, in the units of lambda.", options_.lambda3)),
       only_for({kRpom, kRpcag}, any_number("gamma",
                                            "Weight of the Schatten norm, or of smoothness on the graph. "
                                            "For rpom 2 on columns and 0.5 on elements; for rpcag 1.",
                                            options_.gamma)),
       only_for({kRpom}, any_number("p", "Of the Schatten norm. 1 is the nuclear norm.", options_.p)),
       only_for({kRpom}, switch_flag("no-mean", "Fit no mean.", no_mean_)), only_for({kRpom}, loss_flag(options_.loss)),
       only_for({kPssv}, any_number("rank", "Singular values that cost nothing.", options_.rank)),
       only_for({kRpcag}, any_number("neighbours", "Of each sample in the default graph.", options_.neighbours)),
       only_for({kPcps}, any_number("kappa", "Trust in the side information.", options_.kappa)),
       any_number("refits", "Further rounds that trust the values found clean. 4 suits impulse noise.",
                  options_.refits),
       switch_flag("no-normalize", "Solve in the data's own scale, not on columns of unit length.", no_normalize_),
       any_number("rho", "Growth of the penalty. Nearer to 1 is slower and ends nearer to the optimum.", options_.rho),
       any_number("tolerance", "Stop when the gap, relative to the data, is below this.", options_.tolerance),
       any_number("max-iterations", "Stop after this many, with a warning.", options_.max_iterations)});
  return flags;
}

SolverOptions SolverFlags::options() const {
  for (const auto& check : checks_) check();
  SolverOptions options = options_;
  options.method = settings_.method;
  options.threads = settings_.threads;
  options.mean = !no_mean_;
  options.normalize = !no_normalize_;
  try {
    validate(options);
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
  return options;
}

}  // namespace rpca::cli
