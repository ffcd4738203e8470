#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "commands/decompose/table/spreadsheet.hpp"

// Numbers as spreadsheets show them.
namespace rpca::cli {

enum class CellKind : std::uint8_t {
  kBlank,
  kMissing,  ///< such as NA, NaN or #DIV/0!
  kNumber,
  kText,
};

struct CellValue {
  CellKind kind = CellKind::kBlank;
  double number = 0;  ///< NaN for the other kinds
};

/// `decimal` is '.' or ','. The other one, a space or an apostrophe may stand between thousands. A sign of per cent or
/// of a currency may stand beside the number, and brackets make it negative.
[[nodiscard]] CellValue read_value(std::string_view cell, char decimal);

/// Throws std::invalid_argument, naming a cell, if the sheet leaves it open.
[[nodiscard]] char find_decimal_mark(const Spreadsheet& sheet);

/// In any case of ASCII. `words` are in lower case.
[[nodiscard]] bool is_one_of(std::string_view text, std::span<const std::string_view> words);

[[nodiscard]] constexpr char other_mark(char decimal) { return decimal == '.' ? ',' : '.'; }

}  // namespace rpca::cli
