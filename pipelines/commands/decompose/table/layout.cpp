#include "commands/decompose/table/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <stdexcept>
#include <utility>

#include "commands/decompose/table/numbers.hpp"
#include "rpca/text.hpp"

namespace rpca::cli {
namespace {

/// How much a run of numbers looks like labels, such as years, wavelengths or the numbers of the rows.
enum class Order : std::uint8_t { kNone, kDoubtful, kLabels };

bool is_monotonic(const std::vector<double>& values) {
  const auto all_steps = [&](auto holds) {
    return std::ranges::adjacent_find(values, [&](double a, double b) { return !holds(a, b); }) == values.end();
  };
  return all_steps(std::less{}) || all_steps(std::greater{});
}

// The counts are those from which chance is an unlikely cause.
Order order_of(const std::vector<double>& values) {
  if (values.size() < 3 || !is_monotonic(values)) return Order::kNone;
  const double step = values[1] - values[0];
  const auto is_uneven = [step](double a, double b) { return std::abs(b - a - step) > 1e-6 * std::abs(step); };
  if (std::ranges::adjacent_find(values, is_uneven) == values.end()) {
    return values.size() >= 5 ? Order::kLabels : Order::kDoubtful;
  }
  return values.size() >= 10 ? Order::kDoubtful : Order::kNone;
}

class LayoutFinder {
 public:
  LayoutFinder(const Spreadsheet& sheet, const TableHints& hints) : sheet_{sheet}, hints_{hints} {
    layout_.decimal = hints.decimal != 0 ? hints.decimal : find_decimal_mark(sheet);
    for (const Spreadsheet::Row& row : sheet.rows()) {
      std::vector<CellValue>& values = cells_.emplace_back();
      const bool is_comment = row.cells[0].starts_with("# ");
      if (is_comment || std::cmp_less_equal(row.line, hints.header_lines)) continue;
      values.reserve(row.cells.size());
      for (const std::string_view cell : row.cells) values.push_back(read_value(cell, layout_.decimal));
    }
  }

  TableLayout run() {
    find_width();
    find_columns();
    find_rows();
    set_numeric_labels_aside();
    for (const std::size_t row : layout_.rows) check_row(row);
    layout_.values.reserve(layout_.rows.size() * layout_.columns.size());
    for (const std::size_t row : layout_.rows) std::ranges::copy(along_row(row), std::back_inserter(layout_.values));
    return std::move(layout_);
  }

 private:
  [[nodiscard]] CellValue at(std::size_t row, std::size_t column) const {
    return column < cells_[row].size() ? cells_[row][column] : read_value("", '.');
  }

  /// In the columns of numbers.
  [[nodiscard]] std::size_t count(std::size_t row, CellKind kind) const {
    const auto end = std::ranges::lower_bound(layout_.columns, cells_[row].size());
    return std::count_if(layout_.columns.begin(), end, [&](std::size_t j) { return cells_[row][j].kind == kind; });
  }

  [[nodiscard]] std::vector<double> along_row(std::size_t row) const {
    std::vector<double> values;
    values.reserve(layout_.columns.size());
    for (const std::size_t column : layout_.columns) values.push_back(at(row, column).number);
    return values;
  }

  [[nodiscard]] std::vector<double> along_column(std::size_t column) const {
    std::vector<double> values;
    values.reserve(layout_.rows.size());
    for (const std::size_t row : layout_.rows) values.push_back(at(row, column).number);
    return values;
  }

  [[nodiscard]] std::string describe(std::size_t row, std::size_t column) const {
    constexpr std::size_t kShown = 40;
    const std::string_view cell = sheet_.rows()[row].cells[column];
    return fmt::format("'{}' on line {}, column {}",
                       as_utf8(cell.substr(0, std::min(kShown, cell.find_first_of("\r\n")))), sheet_.rows()[row].line,
                       column_name(column));
  }

  void find_width() {
    std::map<std::size_t, std::size_t> numbers_by_width;
    for (const std::vector<CellValue>& row : cells_) {
      numbers_by_width[row.size()] += std::ranges::count(row, CellKind::kNumber, &CellValue::kind);
    }
    const auto most = std::ranges::max_element(numbers_by_width, {}, [](const auto& entry) { return entry.second; });
    if (most == numbers_by_width.end() || most->second == 0) throw std::invalid_argument("it holds no numbers");
    width_ = most->first;
  }

  // A column that is mostly text holds labels, wherever it stands.
  void find_columns() {
    std::vector<std::size_t> body;
    for (std::size_t row = 0; row < cells_.size(); ++row) {
      const bool has_numbers = std::ranges::count(cells_[row], CellKind::kNumber, &CellValue::kind) > 0;
      if (has_numbers && cells_[row].size() == width_) body.push_back(row);
    }
    std::vector<std::ptrdiff_t> balance(width_);
    for (const std::size_t row : body) {
      for (std::size_t column = 0; column < width_; ++column) {
        const CellKind kind = cells_[row][column].kind;
        if (kind == CellKind::kBlank) continue;
        // One with the other decimal mark is a mistake, which check_row() names, and no label.
        const bool is_label = kind == CellKind::kText && !is_number_otherwise(row, column);
        // The first row may be a header, so it only breaks ties.
        balance[column] += (is_label ? -1 : 1) * (row == body.front() ? 1 : 2);
      }
    }
    for (std::size_t column = std::max(hints_.label_columns, 0); column < width_; ++column) {
      if (balance[column] > 0) layout_.columns.push_back(column);
    }
    if (layout_.columns.empty()) throw std::invalid_argument("it has no column of numbers besides its labels");
  }

  [[nodiscard]] bool is_number_otherwise(std::size_t row, std::size_t column) const {
    return read_value(sheet_.rows()[row].cells[column], other_mark(layout_.decimal)).kind == CellKind::kNumber;
  }

  [[nodiscard]] bool repeats_an_earlier_row(std::size_t row, std::size_t end) const {
    const auto rows = sheet_.rows();
    return std::ranges::count(rows.first(end), rows[row].cells, &Spreadsheet::Row::cells) > 0;
  }

  /// Under a header, dashes stand for no unit.
  [[nodiscard]] bool holds_only_dashes(std::size_t row) const {
    const std::vector<std::string_view>& cells = sheet_.rows()[row].cells;
    return std::ranges::all_of(layout_.columns, [&](std::size_t j) { return j < cells.size() && cells[j] == "-"; });
  }

  [[nodiscard]] bool sums_up(std::size_t row) const {
    constexpr auto kWords = std::to_array<std::string_view>(
        {"total", "totals", "grand total", "sum", "mean", "average", "median", "summe", "gesamt", "totaal", "totale"});
    const auto is_such_a_word = [&](std::string_view cell) {
      return is_one_of(cell.substr(0, cell.find_last_not_of(": ") + 1), kWords);
    };
    return std::ranges::any_of(sheet_.rows()[row].cells, is_such_a_word);
  }

  void find_rows() {
    const auto is_plainly_data = [this](std::size_t row) {
      return 2 * count(row, CellKind::kNumber) > layout_.columns.size() && cells_[row].size() == width_;
    };
    std::size_t first = 0;
    while (first < cells_.size() && !is_plainly_data(first)) ++first;
    if (first == cells_.size()) first = 0;
    // Rows with many gaps, up to the header.
    while (first > 0 && cells_[first - 1].size() == width_ && count(first - 1, CellKind::kText) == 0) --first;
    if (first > 0 && holds_only_dashes(first)) ++first;
    if (hints_.header_lines != TableHints::kUnknown) first = 0;

    const auto has_values = [this](std::size_t row) {
      return count(row, CellKind::kNumber) + count(row, CellKind::kMissing) > 0;
    };
    std::size_t end = cells_.size();
    while (end > first && (!has_values(end - 1) || sums_up(end - 1))) --end;
    for (std::size_t row = first; row < end; ++row) {
      const bool is_all_wrong = count(row, CellKind::kText) > 1 && !repeats_an_earlier_row(row, first);
      const bool has_only_a_label = !layout_.rows.empty() && cells_[row].size() == width_ &&
                                    count(row, CellKind::kText) == 0 &&
                                    std::ranges::count(cells_[row], CellKind::kText, &CellValue::kind) > 0;
      if (has_values(row) || is_all_wrong || has_only_a_label) layout_.rows.push_back(row);
    }
    if (layout_.rows.empty()) throw std::invalid_argument("it has no row of numbers");
    for (std::size_t row = 0; row < layout_.rows[0]; ++row) {
      has_header_ = has_header_ ||
                    (cells_[row].size() + 1 >= width_ && 2 * count(row, CellKind::kText) >= layout_.columns.size());
    }
  }

  /// `order_of(first)`, unless the others are in order too, as growing totals are.
  template <class Along>
  [[nodiscard]] static Order order_among(const std::vector<double>& first, const std::vector<std::size_t>& lines,
                                         const Along& along) {
    const Order order = order_of(first);
    if (order == Order::kNone) return order;
    const auto in_order = [&](std::size_t line) { return order_of(along(line)) >= order; };
    return 2 * std::count_if(lines.begin() + 1, lines.end(), in_order) < std::ssize(lines) - 1 ? order : Order::kNone;
  }

  // A first row or column of numbers may be labels too.
  void set_numeric_labels_aside() {
    if (layout_.rows.size() < 2 || layout_.columns.size() < 2) return;
    const std::size_t top = layout_.rows.front();
    const bool may_have_header = hints_.header_lines == TableHints::kUnknown && !has_header_;
    const bool may_have_labels = hints_.label_columns == TableHints::kUnknown && layout_.columns.front() == 0;
    const CellKind corner = at(top, 0).kind;

    // The corner is left out, since it belongs to neither if both are labels.
    Order down = Order::kNone;
    if (may_have_labels) {
      const auto below_corner = [&](std::size_t column) {
        std::vector<double> values = along_column(column);
        if (corner != CellKind::kNumber) values.erase(values.begin());
        return values;
      };
      down = order_among(below_corner(0), layout_.columns, below_corner);
    }
    const bool corner_is_odd = may_have_header && layout_.columns.front() == 0 &&
                               (corner == CellKind::kText || (corner == CellKind::kBlank && down != Order::kNone));
    if (down == Order::kLabels || (down == Order::kDoubtful && corner_is_odd)) {
      layout_.columns.erase(layout_.columns.begin());
    } else if (down == Order::kDoubtful) {
      throw std::invalid_argument(
          "column A is in order, so it may hold labels such as times; give --label-columns 1 if it does, or else 0");
    }
    if (!may_have_header) return;

    const Order across = order_among(along_row(top), layout_.rows, [this](std::size_t row) { return along_row(row); });
    const bool corner_tells =
        (corner_is_odd && down != Order::kNone) ||
        (corner == CellKind::kBlank && layout_.columns.front() > 0 && at(layout_.rows[1], 0).kind == CellKind::kText);
    if (across == Order::kLabels || corner_tells) {
      layout_.rows.erase(layout_.rows.begin());
    } else if (across == Order::kDoubtful || corner_is_odd) {
      const std::size_t line = sheet_.rows()[top].line;
      throw std::invalid_argument(fmt::format(
          "line {0} may be a header or data, by {1}; give --header-lines {0} if it is a header, or else {2}", line,
          corner_is_odd ? describe(top, 0) : "the order of its numbers", line - 1));
    }
  }

  void check_row(std::size_t row) const {
    const std::vector<CellValue>& cells = cells_[row];
    const auto is_blank = [](const CellValue& cell) { return cell.kind == CellKind::kBlank; };
    const auto rest = cells.begin() + static_cast<std::ptrdiff_t>(std::min(width_, cells.size()));
    if (cells.size() <= layout_.columns.back() || !std::all_of(rest, cells.end(), is_blank)) {
      throw std::invalid_argument(
          fmt::format("line {} has {} cells where most have {}", sheet_.rows()[row].line, cells.size(), width_));
    }
    for (const std::size_t column : layout_.columns) {
      if (cells[column].kind != CellKind::kText) continue;
      throw std::invalid_argument(
          is_number_otherwise(row, column)
              ? fmt::format("{} is no number with the decimal {} that the others have", describe(row, column),
                            layout_.decimal == '.' ? "point" : "comma")
              : fmt::format("{} is no number; leave the cell blank if the value is missing", describe(row, column)));
    }
  }

  const Spreadsheet& sheet_;
  const TableHints& hints_;
  std::vector<std::vector<CellValue>> cells_;  // of each row; none for a comment or a line of the given header
  std::size_t width_ = 0;
  bool has_header_ = false;
  TableLayout layout_;
};

}  // namespace

TableLayout find_layout(const Spreadsheet& sheet, const TableHints& hints) { return LayoutFinder{sheet, hints}.run(); }

std::string column_name(std::size_t column) {
  constexpr std::size_t kLetters = 26;
  const auto letter = static_cast<char>('A' + column % kLetters);
  return (column < kLetters ? "" : column_name(column / kLetters - 1)) + letter;
}

}  // namespace rpca::cli
