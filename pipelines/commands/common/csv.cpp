#include "commands/common/csv.hpp"

#include <algorithm>

namespace rpca::cli {

bool looks_like_formula(std::string_view text) {
  const std::string_view start = text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return start.size() > 1 && start.find_first_of("=+-@") == 0;
}

std::string csv_text(std::string_view text) {
  std::string cell = looks_like_formula(text) ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace rpca::cli
