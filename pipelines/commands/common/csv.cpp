#include "commands/common/csv.hpp"

#include <algorithm>

namespace rpca::cli {

std::string csv_text(std::string_view text) {
  const std::string_view start = text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()), 1);
  const bool is_formula = start.find_first_of("=+-@") == 0 && start.size() < text.size();
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace rpca::cli
