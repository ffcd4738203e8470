#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rpca::cli {

/// The cells of delimited text, as RFC 4180 and spreadsheets have it. Labels are bytes, so any encoding that extends
/// ASCII comes out as it went in.
class Spreadsheet {
 public:
  struct Row {
    std::size_t line = 0;  ///< in the file, from 1
    std::vector<std::string_view> cells{};
  };

  /// Throws std::invalid_argument saying why `bytes` are no such text.
  explicit Spreadsheet(std::string bytes);
  Spreadsheet(const Spreadsheet&) = delete;
  Spreadsheet& operator=(const Spreadsheet&) = delete;
  ~Spreadsheet() = default;

  [[nodiscard]] std::span<const Row> rows() const { return rows_; }
  /// A space stands for any run of them.
  [[nodiscard]] char delimiter() const { return delimiter_; }
  /// Excel needs the mark to take a file for UTF-8.
  [[nodiscard]] std::string_view byte_order_mark() const { return mark_; }
  [[nodiscard]] std::string_view line_end() const { return line_end_; }

 private:
  [[nodiscard]] Row read_row();
  [[nodiscard]] std::string_view read_cell();
  [[nodiscard]] std::string_view read_quoted();
  void skip_spaces();
  /// Steps over one, if it is at one.
  bool take_line_end();

  std::string text_;
  std::size_t at_ = 0;
  std::size_t line_ = 1;
  char delimiter_ = ',';
  std::string_view mark_;
  std::string_view line_end_ = "\n";
  std::vector<Row> rows_;
};

}  // namespace rpca::cli
