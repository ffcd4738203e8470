// The only file that includes CLI11, which is slow to compile.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "cli/config.hpp"
#include "cli/manual.hpp"

namespace rpca::cli {
namespace {

void apply(const Flag& flag, const std::string& text) {
  try {
    flag.set(text);
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
}

// What a word that was not expected may show of itself: the rest may be a password.
std::string name_in(std::string_view word) {
  const bool is_short_flag = word.starts_with('-') && !word.starts_with("--");
  const std::size_t end = is_short_flag ? 2 : word.find_first_of("=:");
  return std::string{word.substr(0, end)} + (end < word.size() ? "..." : "");
}

std::string describe_extras(const std::vector<std::string>& words) {
  const auto flag = std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('-'); });
  if (flag == words.end()) return "there are too many arguments";
  const char* hint = flag->starts_with("--pass") ? "; use --password-file or RPCA_PASSWORD" : "";
  return fmt::format("there is no flag {}{}", name_in(*flag), hint);
}

CLI::Option* add_value(CLI::App& app, const std::string& spelling, const Flag& flag) {
  if (flag.repeats) {
    return app
        .add_option_function<std::vector<std::string>>(spelling,
                                                       [&flag](const std::vector<std::string>& texts) {
                                                         for (const std::string& text : texts) apply(flag, text);
                                                       })
        ->allow_extra_args(!spelling.starts_with("--"));
  }
  return app.add_option_function<std::string>(spelling, [&flag](const std::string& text) { apply(flag, text); });
}

void add_flags(CLI::App& app, const Usage& usage) {
  for (const Flag& argument : usage.arguments) add_value(app, argument.value_name, argument);
  for (const Flag& flag : usage.flags) {
    if (!flag.value_name.empty()) {
      add_value(app, "--" + flag.name, flag);
    } else {
      app.add_flag_function("--" + flag.name, [&flag](std::int64_t on) { apply(flag, on > 0 ? "true" : "false"); });
    }
  }
}

std::set<std::string> given_in(const CLI::App& app, const Usage& usage) {
  std::set<std::string> names;
  for (const Flag& argument : usage.arguments) {
    if (app.count(argument.value_name) > 0) names.insert(argument.name);
  }
  for (const Flag& flag : usage.flags) {
    if (app.count("--" + flag.name) > 0) names.insert(flag.name);
  }
  return names;
}

}  // namespace

void dispatch(const Commands& commands, int argc, const char* const* argv) {
  std::vector<Usage> usages;
  std::vector<std::string> config_files;
  std::vector<Usage> with_secrets;
  for (const auto& command : commands) {
    Usage& usage = usages.emplace_back(with_secrets.emplace_back(command->usage()));
    for (Flag& argument : usage.arguments) argument.repeats &= usage.arguments.size() == 1;
    std::erase_if(usage.flags, [](const Flag& flag) { return flag.is_secret; });
    usage.flags.push_back(config_flag(config_files));
  }

  const std::string_view first = argc > 1 ? argv[1] : "";
  if (const auto page = top_level_page(first, usages)) {
    fmt::print("{}", *page);
    return;
  }
  const auto usage = std::ranges::find(usages, first, &Usage::name);
  if (usage == usages.end()) {
    const std::string problem =
        first.empty() ? "no command given" : fmt::format("there is no command '{}'", name_in(first));
    throw UsageError(fmt::format("{}; see {} --help", problem, program_name()));
  }

  CLI::App app;
  add_flags(app, *usage);
  try {
    app.parse(argc - 1, argv + 1);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", help_page(*usage));
    return;
  } catch (const CLI::ExtrasError&) {
    throw UsageError(fmt::format("{}; see {} {} --help", describe_extras(app.remaining()), program_name(), first));
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see {} {} --help", error.what(), program_name(), first));
  }
  const auto index = usage - usages.begin();
  const std::set<std::string> given = apply_config(config_files, with_secrets[index], given_in(app, *usage));
  for (const Flag& argument : usage->arguments) {
    if (given.contains(argument.name)) continue;
    throw UsageError(fmt::format("{} is required; see {} {} --help", argument.value_name, program_name(), first));
  }
  commands[index]->run();
}

}  // namespace rpca::cli
