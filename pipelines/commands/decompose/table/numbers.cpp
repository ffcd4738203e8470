#include "commands/decompose/table/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

namespace rpca::cli {
namespace {

using Words = std::span<const std::string_view>;

// No-break spaces come as UTF-8 or as Latin-1.
constexpr auto kSpaces = std::to_array<std::string_view>({" ", "\t", "\u00a0", "\u202f", "\u2009", "\xa0"});
constexpr auto kApostrophes = std::to_array<std::string_view>({"'", "\u2019"});
constexpr auto kCurrencies = std::to_array<std::string_view>({"$", "\u20ac", "\u00a3", "\u00a5"});
constexpr auto kMinuses = std::to_array<std::string_view>({"-", "\u2212", "\u2013"});
constexpr auto kPlus = std::to_array<std::string_view>({"+"});
constexpr auto kPerCent = std::to_array<std::string_view>({"%"});
constexpr auto kMissingWords =
    std::to_array<std::string_view>({"na", "n/a", "n.a.", "nan", "-nan", "null", "none", "<na>", "missing", "-", "--",
                                     "\u2013", "\u2014", "?", ".", "\\n"});

bool take_front(std::string_view& text, Words words) {
  const auto found = std::ranges::find_if(words, [&](std::string_view word) { return text.starts_with(word); });
  if (found != words.end()) text.remove_prefix(found->size());
  return found != words.end();
}

bool take_back(std::string_view& text, Words words) {
  const auto found = std::ranges::find_if(words, [&](std::string_view word) { return text.ends_with(word); });
  if (found != words.end()) text.remove_suffix(found->size());
  return found != words.end();
}

void trim(std::string_view& text) {
  while (take_front(text, kSpaces) || take_back(text, kSpaces)) {
  }
}

std::optional<double> read_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end() && std::isfinite(value) ? std::optional{value} : std::nullopt;
}

std::optional<double> read_grouped(std::string_view text, char decimal) {
  const auto take_digits = [&text] {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits;
  };
  const char grouping = other_mark(decimal);
  const std::array<std::string_view, 1> mark{{{&grouping, 1}}};
  std::string plain{take_digits()};
  const bool may_group = !plain.empty() && plain.size() <= 3 && plain[0] != '0';
  while (may_group && (take_front(text, mark) || take_front(text, kSpaces) || take_front(text, kApostrophes))) {
    const std::string_view group = take_digits();
    if (group.size() != 3) return std::nullopt;
    plain += group;
  }
  if (text.find(grouping) != std::string_view::npos || text.starts_with('-')) return std::nullopt;
  plain += text;
  std::ranges::replace(plain, decimal, '.');
  return read_plain(plain);
}

std::optional<double> read_dressed(std::string_view text, char decimal) {
  // How a cell is kept from a spreadsheet's guesses.
  if (text.size() > 2 && text.starts_with("=\"") && text.ends_with('"')) text = text.substr(2, text.size() - 3);
  bool negative = text.starts_with('(') && text.ends_with(')');
  if (negative) text = text.substr(1, text.size() - 2);
  const auto take_sign = [&] { negative = negative || (!take_front(text, kPlus) && take_front(text, kMinuses)); };
  take_sign();
  const bool is_per_cent = take_back(text, kPerCent);
  if (take_front(text, kCurrencies) || take_back(text, kCurrencies)) take_sign();
  trim(text);
  const std::optional<double> size = read_grouped(text, decimal);
  if (!size) return std::nullopt;
  return (negative ? -*size : *size) / (is_per_cent ? 100 : 1);
}

bool means_missing(std::string_view text) {
  // The errors of spreadsheets, in any language.
  if (text.starts_with('#') && (text.ends_with('!') || text.ends_with('?') || text.starts_with("#N"))) {
    return std::ranges::none_of(text, [](unsigned char letter) { return std::islower(letter) != 0; });
  }
  return is_one_of(text, kMissingWords);
}

}  // namespace

bool is_one_of(std::string_view text, Words words) {
  return std::ranges::any_of(words, [text](std::string_view word) {
    return std::ranges::equal(text, word, [](unsigned char a, unsigned char b) { return std::tolower(a) == b; });
  });
}

CellValue read_value(std::string_view cell, char decimal) {
  if (decimal == '.') {
    if (const std::optional<double> number = read_plain(cell)) return {CellKind::kNumber, *number};
  }
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  trim(cell);
  if (cell.empty()) return {CellKind::kBlank, kNone};
  if (const std::optional<double> number = read_dressed(cell, decimal)) return {CellKind::kNumber, *number};
  return {means_missing(cell) ? CellKind::kMissing : CellKind::kText, kNone};
}

char find_decimal_mark(const Spreadsheet& sheet) {
  constexpr int kEnoughVotes = 1000;
  int for_point = 0;
  int for_comma = 0;
  // Those such as 1,234, which are a number either way.
  std::string_view doubtful;
  std::size_t doubtful_line = 0;
  std::size_t whole_numbers = 0;
  for (const Spreadsheet::Row& row : sheet.rows()) {
    if (for_point + for_comma > kEnoughVotes) break;
    for (const std::string_view& cell : row.cells) {
      const CellValue by_point = read_value(cell, '.');
      const CellValue by_comma = read_value(cell, ',');
      if (by_point.kind != by_comma.kind) {
        ++(by_point.kind == CellKind::kNumber ? for_point : for_comma);
      } else if (by_point.number == by_comma.number) {
        // The first column may well count the rows.
        whole_numbers += &cell != row.cells.data() && !doubtful.empty() ? 1 : 0;
      } else if (by_point.kind == CellKind::kNumber && doubtful.empty()) {
        doubtful = cell;
        doubtful_line = row.line;
      }
    }
  }
  if (for_point != for_comma) return for_point > for_comma ? '.' : ',';
  if (doubtful.empty()) return sheet.delimiter() == ';' && for_point == 0 ? ',' : '.';

  // Spreadsheets take semicolons where the comma is decimal. Thousands would mostly come with smaller numbers.
  const char mark = doubtful.find(',') == std::string_view::npos ? '.' : ',';
  if ((mark == ',') == (sheet.delimiter() == ';') || (whole_numbers == 0 && sheet.delimiter() != ',')) return mark;
  throw std::invalid_argument(fmt::format(
      "'{}' on line {} may have a decimal mark or one for thousands; give --decimal point or --decimal comma", doubtful,
      doubtful_line));
}

}  // namespace rpca::cli
