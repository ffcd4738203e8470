// Prints docs/options.md.

#include <fmt/core.h>

#include <optional>
#include <string>

#include "rpca/options.hpp"

namespace {

constexpr const char* kIntroduction = R"(# Options

<!-- Generated from core/options/table.cpp: build/tests/core/options/options-page > docs/options.md -->

Each option is a property of the [elements](elements.md) and a flag of the [command](command.md): `window=16` and
`--window 16`. Times are seconds of stream time. A *live* option can be set on an element while it plays; the others are
read at its first frame.
)";

void print_row(const rpca::Option& option) {
  const std::string standard = rpca::option_text(rpca::Settings{}, option);
  const std::string allowed = rpca::allowed_values(option);
  fmt::print("| `{}` | {} | {} | {} | {} |\n", option.name, standard.empty() ? "none" : standard,
             allowed.empty() ? std::string{option.placeholder} : allowed, option.adjustable ? "yes" : "no",
             option.help);
}

}  // namespace

int main() {
  fmt::print("{}", kIntroduction);
  std::optional<rpca::OptionGroup> group;
  for (const rpca::Option& option : rpca::options()) {
    if (group != option.group) {
      group = option.group;
      fmt::print("\n## {}\n\n| Option | Default | Takes | Live | Meaning |\n| --- | --- | --- | --- | --- |\n",
                 rpca::group_title(option.group));
    }
    print_row(option);
  }
  fmt::print("\n## Methods\n\n| `method` | Meaning |\n| --- | --- |\n");
  for (const rpca::MethodName& method : rpca::methods()) fmt::print("| `{}` | {} |\n", method.name, method.help);
}
