#include "cli/manual.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

namespace rpca::cli {
namespace {

constexpr std::string_view kPurpose = "split fixed-camera video into background and foreground";
constexpr std::size_t kLineWidth = 100;
constexpr std::size_t kHelpColumn = 28;

std::string synopsis(const Usage& usage) {
  std::string text = program_name() + " " + usage.name;
  for (const Flag& argument : usage.arguments) text += " " + argument.value_name + (argument.repeats ? "..." : "");
  return text + " [OPTIONS]";
}

std::string spelling(const Flag& flag) {
  return fmt::format("--{}{}{}", flag.name, flag.value_name.empty() ? "" : " ", flag.value_name);
}

std::string explanation(const Flag& flag) {
  std::string text = flag.help;
  if (!flag.choices.empty()) text += fmt::format(" One of {}.", fmt::join(flag.choices, ", "));
  if (!flag.default_text.empty()) text += fmt::format(" Default: {}.", flag.default_text);
  return text;
}

std::string help_row(std::string_view term, std::string_view text) {
  constexpr std::size_t kRoom = kLineWidth - kHelpColumn;
  std::string row;
  for (; !text.empty(); term = "") {
    const std::size_t end = text.size() <= kRoom ? text.size() : std::min(text.rfind(' ', kRoom), text.size());
    row += fmt::format("  {:{}} {}\n", term, kHelpColumn - 3, text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return row;
}

std::string overview(std::span<const Usage> usages) {
  std::string page = fmt::format("Usage: {} COMMAND [OPTIONS]\n\n", program_name());
  for (const Usage& usage : usages) page += help_row(usage.name, usage.summary);
  return page + "\n" + help_row("COMMAND --help", "Show a command's options.") +
         help_row("--version", "Show the version.") + help_row("--man-page", "Print the manual page.") +
         help_row("--bash-completion", "Print the completion script for bash.");
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";  // so that no line starts with a dot or a quote
  for (const char c : text) escaped += c == '-' ? "\\-" : c == '\\' ? "\\e" : c == '\'' ? "\\(aq" : std::string{c};
  return escaped;
}

std::string man_row(std::string_view term, std::string_view text) {
  return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(text));
}

std::string man_page(std::span<const Usage> usages) {
  std::string page = fmt::format(".TH RPCA 1 \"\" \"gst-rpca {}\"\n.SH NAME\nrpca \\- {}\n", RPCA_VERSION, kPurpose);
  page += ".SH SYNOPSIS\n";
  for (const Usage& usage : usages) page += roff(synopsis(usage)) + "\n.br\n";
  for (const Usage& usage : usages) {
    page += fmt::format(".SH \"rpca {}\"\n{}\n", usage.name, roff(usage.summary));
    for (const Flag& argument : usage.arguments) page += man_row(argument.value_name, explanation(argument));
    for (const Flag& flag : usage.flags) page += man_row(spelling(flag), explanation(flag));
    for (const std::string& example : usage.examples) page += fmt::format(".PP\n.EX\n{}\n.EE\n", roff(example));
  }
  return page + ".SH \"EXIT STATUS\"\n" + man_row("0", "The job is done.") +
         man_row("1", "The job failed, or the input was cut off or damaged.") +
         man_row("2", "The command line or a --config file is wrong.") +
         man_row("77", "A camera or a server refused the login.") +
         man_row("128 + N", "Signal N stopped the job before its end.") +
         ".SH \"SEE ALSO\"\n.BR gst\\-launch\\-1.0 (1),\n.B gst\\-inspect\\-1.0 rpca\n";
}

// Whatever the script does not complete falls to bash's own completion of file names.
std::string bash_completion(std::span<const Usage> usages) {
  std::vector<std::string> commands;
  std::string cases;
  for (const Usage& usage : usages) {
    commands.push_back(usage.name);
    std::vector<std::string> flags{"--help"};
    for (const Flag& flag : usage.flags) {
      flags.push_back("--" + flag.name);
      if (flag.choices.empty()) continue;
      cases += fmt::format("    '{} --{} '*) words='{}' ;;\n", usage.name, flag.name, fmt::join(flag.choices, " "));
    }
    cases += fmt::format("    '{} '*' -'*) words='{}' ;;\n", usage.name, fmt::join(flags, " "));
  }
  return fmt::format(R"(# bash completion for rpca
_rpca() {{
  local words=
  case "${{COMP_WORDS[1]}} $3 $2" in
{}  esac
  if ((COMP_CWORD == 1)); then words='{} --help --version'; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _rpca rpca
)",
                     cases, fmt::join(commands, " "));
}

}  // namespace

std::string help_page(const Usage& usage) {
  std::string page = fmt::format("Usage: {}\n\n{}\n\n", synopsis(usage), usage.summary);
  for (const Flag& argument : usage.arguments) page += help_row(argument.value_name, explanation(argument));
  page += "\nOptions:\n";
  for (const Flag& flag : usage.flags) page += help_row(spelling(flag), explanation(flag));
  if (!usage.examples.empty()) page += fmt::format("\nExamples:\n  {}\n", fmt::join(usage.examples, "\n  "));
  return page;
}

std::optional<std::string> top_level_page(std::string_view flag, std::span<const Usage> usages) {
  if (flag == "--help" || flag == "-h" || flag == "help") return overview(usages);
  if (flag == "--version") return fmt::format("rpca {}\n", RPCA_VERSION);
  if (flag == "--man-page") return man_page(usages);
  if (flag == "--bash-completion") return bash_completion(usages);
  return std::nullopt;
}

}  // namespace rpca::cli
