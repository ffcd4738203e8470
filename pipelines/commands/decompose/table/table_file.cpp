#include "commands/decompose/table/table_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "cli/flags.hpp"
#include "commands/common/csv.hpp"
#include "commands/decompose/table/numbers.hpp"
#include "io/read/names.hpp"
#include "rpca/memory.hpp"

namespace rpca::cli {
namespace {

bool has_tabs_by_name(const std::filesystem::path& path) {
  const std::string extension = io::lower_case_extension(path);
  return extension == ".tsv" || extension == ".tab" || extension == ".txt";
}

std::string read_text(const std::filesystem::path& path) {
  // A cell of two bytes takes 32 while the table is read, and more while it is solved.
  constexpr std::size_t kGrowth = 32;
  std::error_code no_size;
  if (const std::uintmax_t size = file_size(path, no_size); !no_size && size > machine_memory() / kGrowth) {
    throw std::invalid_argument(
        fmt::format("a table may have {} MB on this machine; save it as .npy", machine_memory() / kGrowth / 1'000'000));
  }
  std::ifstream file{path, std::ios::binary};
  if (!file || is_directory(path)) throw std::invalid_argument(std::generic_category().message(file ? EISDIR : errno));
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

class TableWriter {
 public:
  TableWriter(OutputFile& file, char delimiter, char decimal, std::string_view line_end)
      : file_{file},
        delimiter_{has_tabs_by_name(file.name()) ? '\t' : delimiter},
        decimal_{decimal},
        line_end_{line_end} {}

  /// With the digits that the type is sure of, which for doubles are those that a spreadsheet keeps.
  void add_number(const AnyMatrix& matrix, std::size_t row, std::size_t column, bool transposed) {
    if (transposed) std::swap(row, column);
    const auto text_of = [&]<class T>(const BasicMatrix<T>& values) {
      return fmt::format("{:.{}g}", values(row, column), std::is_same_v<T, float> ? 9 : 15);
    };
    std::string text = std::visit(text_of, matrix);
    std::ranges::replace(text, '.', decimal_);
    add(text.find(delimiter_) == std::string::npos ? text : '"' + text + '"');
  }

  void add_label(std::string_view text) {
    const bool is_plain = text.find_first_of(std::string{delimiter_} + "\"\r\n") == std::string_view::npos;
    const bool is_number = !text.starts_with('=') && read_value(text, decimal_).kind != CellKind::kText;
    add(is_plain && (is_number || !looks_like_formula(text)) ? std::string{text} : csv_text(text));
  }

  void end_row() {
    constexpr std::size_t kPiece = 1U << 16U;
    text_ += line_end_;
    at_row_start_ = true;
    if (text_.size() > kPiece) flush();
  }

  void flush() {
    file_.write(text_.data(), text_.size());
    text_.clear();
  }

 private:
  void add(std::string_view cell) {
    if (!std::exchange(at_row_start_, false)) text_ += delimiter_;
    text_ += cell;
  }

  OutputFile& file_;
  char delimiter_;
  char decimal_;
  std::string_view line_end_;
  std::string text_;
  bool at_row_start_ = true;
};

}  // namespace

bool has_table_name(const std::filesystem::path& path) {
  return has_tabs_by_name(path) || io::lower_case_extension(path) == ".csv";
}

std::vector<Flag> table_flags(TableHints& hints) {
  constexpr int kMost = 1'000'000;
  const auto set_decimal = [&hints](const std::string& text) {
    if (text != "point" && text != "comma") {
      throw std::invalid_argument(fmt::format("--decimal takes point or comma, not '{}'", text));
    }
    hints.decimal = text == "point" ? '.' : ',';
  };
  return {number_flag("header-lines", "Lines of a table above its data, where that cannot be seen.", hints.header_lines,
                      0, kMost),
          number_flag("label-columns", "Columns of a table left of its data, likewise.", hints.label_columns, 0, kMost),
          {"decimal", "MARK", "A table's decimal mark, likewise.", set_decimal, "", {"point", "comma"}}};
}

TableFile::TableFile(const std::filesystem::path& path, const TableHints& hints) try {
  layout_ = find_layout(sheet_.emplace(read_text(path)), hints);
} catch (const std::invalid_argument& fault) {
  throw std::runtime_error(fmt::format("cannot use '{}': {}", path.string(), fault.what()));
}

NpyArray TableFile::array() const {
  return {"=f8", {layout_.rows.size(), layout_.columns.size()}, false, std::as_bytes(std::span{layout_.values})};
}

std::string TableFile::describe() const {
  const std::vector<std::size_t>& columns = layout_.columns;
  std::vector<std::string> skipped;
  for (std::size_t column = columns.front(); column < columns.back(); ++column) {
    if (!std::ranges::binary_search(columns, column)) skipped.push_back(column_name(column));
  }
  return fmt::format("the data is on lines {} to {}, in columns {} to {}{}{}",
                     sheet_->rows()[layout_.rows.front()].line, sheet_->rows()[layout_.rows.back()].line,
                     column_name(columns.front()), column_name(columns.back()), skipped.empty() ? "" : " except ",
                     fmt::join(skipped, ", "));
}

void TableFile::write(const AnyMatrix& matrix, bool transposed, OutputFile& file) const {
  const char given = sheet_->delimiter();
  const char usual = layout_.decimal == ',' ? ';' : ',';
  TableWriter writer{file, given == ',' || given == ';' ? given : usual, layout_.decimal, sheet_->line_end()};
  file.write(sheet_->byte_order_mark().data(), sheet_->byte_order_mark().size());
  std::size_t i = 0;
  for (std::size_t row = 0; row < sheet_->rows().size(); ++row) {
    const std::vector<std::string_view>& cells = sheet_->rows()[row].cells;
    const bool is_data = i < layout_.rows.size() && layout_.rows[i] == row;
    for (std::size_t column = 0, j = 0; column < cells.size(); ++column) {
      if (is_data && j < layout_.columns.size() && layout_.columns[j] == column) {
        writer.add_number(matrix, i, j++, transposed);
      } else {
        writer.add_label(cells[column]);
      }
    }
    writer.end_row();
    i += is_data ? 1 : 0;
  }
  writer.flush();
}

void write_table(const AnyMatrix& matrix, bool transposed, OutputFile& file) {
  auto [rows, columns] = std::visit([](const auto& values) { return std::pair{values.rows(), values.cols()}; }, matrix);
  if (transposed) std::swap(rows, columns);
  TableWriter writer{file, ',', '.', "\n"};
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < columns; ++j) writer.add_number(matrix, i, j, transposed);
    writer.end_row();
  }
  writer.flush();
}

}  // namespace rpca::cli
