#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "commands/decompose/table/spreadsheet.hpp"

namespace rpca::cli {

/// What the user says of a table, where it cannot be seen.
struct TableHints {
  static constexpr int kUnknown = -1;

  int header_lines = kUnknown;
  int label_columns = kUnknown;
  char decimal = 0;
};

/// Where a sheet has its data. All else is titles, labels and notes.
struct TableLayout {
  std::vector<std::size_t> rows;
  std::vector<std::size_t> columns;
  std::vector<double> values;  ///< row by row; NaN is missing
  char decimal = '.';
};

/// Throws std::invalid_argument naming the line, the value and the remedy for what is wrong or may be read two ways.
[[nodiscard]] TableLayout find_layout(const Spreadsheet& sheet, const TableHints& hints);

/// As a spreadsheet has it: A, B, ... AA.
[[nodiscard]] std::string column_name(std::size_t column);

}  // namespace rpca::cli
