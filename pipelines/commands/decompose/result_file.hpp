#pragma once

#include <memory>
#include <optional>
#include <string>

#include "commands/common/output.hpp"
#include "commands/decompose/frame_matrix.hpp"
#include "commands/decompose/table/table_file.hpp"
#include "rpca/array_solver.hpp"

namespace rpca::cli {

/// What it takes to give the parts the form of the input.
struct InputForm {
  ArrayShape shape;
  std::optional<FrameMatrix> clip;
  std::optional<TableFile> table;
};

/// One result's way to disk. It is opened before any work and filled after it. Without a name it does nothing.
class ResultFile {
 public:
  /// With `pictures_of`, a name other than .npy takes pictures like those of that input.
  ResultFile(const std::string& name, FileClaims& claims, const io::Reader* pictures_of = nullptr,
             io::Content content = io::Content::kScene);

  void write_part(const AnyMatrix& part, bool is_signed, const InputForm& form);
  /// As .npy, or as a table of numbers alone if the name says so.
  void write_array(const AnyMatrix& matrix, const ArrayShape& shape);
  void write_text(std::string_view text);
  void finish(Ending ending);

 private:
  std::optional<OutputFile> file_;
  std::unique_ptr<Output> pictures_;
};

}  // namespace rpca::cli
