#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "rpca/options.hpp"
#include "rpca/solver_options.hpp"

namespace rpca {
namespace {

template <Method... kMethod>
constexpr std::array kOnly{kMethod...};

constexpr std::array kSolverOptions{
    SolverOption{"lambda",
                 "Weight of the sparse part, in units of 1 / sqrt(max(rows, columns)): 3.5 for arpca, otherwise 1. "
                 "More leaves more in the low-rank part. For lrr it has no unit and is 0.5.",
                 &SolverOptions::lambda},
    SolverOption{"lambda2", "Weight of the graph.", &SolverOptions::lambda2, kOnly<Method::kArpca>},
    SolverOption{"lambda3", "Weight of D - DS, in the units of lambda.", &SolverOptions::lambda3,
                 kOnly<Method::kArpca>},
    SolverOption{"gamma",
                 "Weight of the Schatten norm, or of smoothness on the graph. "
                 "For rpom 2 on columns and 0.5 on elements; for rpcag 1.",
                 &SolverOptions::gamma, kOnly<Method::kRpom, Method::kRpcag>},
    SolverOption{"p", "Of the Schatten norm. 1 is the nuclear norm.", &SolverOptions::p, kOnly<Method::kRpom>},
    SolverOption{"mean", "Fit a mean.", &SolverOptions::mean, kOnly<Method::kRpom>},
    SolverOption{"loss", "Whether outliers are whole samples or single values.", &SolverOptions::loss,
                 kOnly<Method::kRpom>},
    SolverOption{"rank", "Singular values that cost nothing.", &SolverOptions::rank, kOnly<Method::kPssv>},
    SolverOption{"neighbours", "Of each sample in the default graph.", &SolverOptions::neighbours,
                 kOnly<Method::kRpcag>},
    SolverOption{"kappa", "Trust in the side information.", &SolverOptions::kappa, kOnly<Method::kPcps>},
    SolverOption{"refits", "Further rounds that trust the values found clean. 4 suits impulse noise.",
                 &SolverOptions::refits},
    SolverOption{"normalize", "Scale the data to columns of unit length while solving.", &SolverOptions::normalize},
    SolverOption{"rho", "Growth of the penalty. Nearer to 1 is slower and ends nearer to the optimum.",
                 &SolverOptions::rho},
    SolverOption{"tolerance", "Stop when the gap, relative to the data, is below this.", &SolverOptions::tolerance},
    SolverOption{"max-iterations", "Stop after this many, with a warning.", &SolverOptions::max_iterations},
};

}  // namespace

std::span<const SolverOption> solver_options() { return kSolverOptions; }

std::string_view name(Method method) { return std::ranges::find(methods(), method, &MethodName::method)->name; }

std::string_view name(Loss loss) { return loss == Loss::kColumns ? "columns" : "elements"; }

std::string names(std::span<const Method> methods) {
  std::string list;
  for (const Method method : methods) list += fmt::format("{}{}", list.empty() ? "" : ", ", name(method));
  return list;
}

Loss parse_loss(std::string_view text) {
  for (const Loss loss : {Loss::kColumns, Loss::kElements}) {
    if (text == name(loss)) return loss;
  }
  throw std::invalid_argument(fmt::format("loss takes columns or elements, not '{}'", text));
}

void check_method(std::string_view what, std::span<const Method> methods, Method method) {
  if (methods.empty() || std::ranges::count(methods, method) > 0) return;
  throw std::invalid_argument(fmt::format("{} is for {}, but the method is {}", what, names(methods), name(method)));
}

}  // namespace rpca
