#pragma once

#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace rpca::bench {

[[nodiscard]] std::unique_ptr<cli::Command> accuracy_command();
[[nodiscard]] std::unique_ptr<cli::Command> speed_command();
[[nodiscard]] std::unique_ptr<cli::Command> median_command();
[[nodiscard]] std::unique_ptr<cli::Command> tracking_command();

/// Takes words with commas between them.
[[nodiscard]] inline cli::Flag list_flag(std::string name, std::string help, std::vector<std::string>& target) {
  std::string present;
  for (const std::string& word : target) present += (present.empty() ? "" : ",") + word;
  const auto set = [&target](const std::string& text) {
    target.clear();
    std::istringstream words{text};
    for (std::string word; std::getline(words, word, ',');) target.push_back(word);
  };
  return {std::move(name), "LIST", std::move(help), set, present};
}

}  // namespace rpca::bench
