#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/output_file.hpp"
#include "commands/decompose/table/layout.hpp"
#include "rpca/array_solver.hpp"

namespace rpca::cli {

/// Whether the name ends in .csv, .tsv, .tab or .txt, in any case.
[[nodiscard]] bool has_table_name(const std::filesystem::path& path);

[[nodiscard]] std::vector<Flag> table_flags(TableHints& hints);

/// A CSV or TSV file: the numbers in it, and all that stands around them.
class TableFile {
 public:
  /// Throws std::runtime_error naming the file and the cause.
  TableFile(const std::filesystem::path& path, const TableHints& hints);

  /// It refers to this table.
  [[nodiscard]] NpyArray array() const;
  /// Which cells were taken for data, for the user to check.
  [[nodiscard]] std::string describe() const;

  /// The same table with other numbers: `matrix` has the shape of array(), or else that of its transpose.
  void write(const AnyMatrix& matrix, bool transposed, OutputFile& file) const;

 private:
  std::optional<Spreadsheet> sheet_;
  TableLayout layout_;
};

/// Numbers alone.
void write_table(const AnyMatrix& matrix, bool transposed, OutputFile& file);

}  // namespace rpca::cli
