#include "commands/decompose/result_file.hpp"

#include <variant>

#include "commands/decompose/npy_file.hpp"

namespace rpca::cli {
namespace {

bool has_samples_in_rows(const ArrayShape& shape) { return shape.lengths.size() == 2 && shape.sample_axis == 0; }

}  // namespace

ResultFile::ResultFile(const std::string& name, FileClaims& claims, const io::Reader* pictures_of,
                       io::Content content) {
  if (name.empty()) return;
  if (pictures_of != nullptr && !has_npy_name(name)) {
    pictures_ = open_output(name, claims, content, nullptr, false, pictures_of->facts().duration);
  } else {
    file_.emplace(name, claims);
  }
}

void ResultFile::write_part(const AnyMatrix& part, bool is_signed, const InputForm& form) {
  if (pictures_ && form.clip) {
    form.clip->write(std::get<Matrix>(part), is_signed, *pictures_);
  } else if (file_ && form.table && has_table_name(file_->name())) {
    form.table->write(part, has_samples_in_rows(form.shape), *file_);
  } else {
    write_array(part, form.shape);
  }
}

void ResultFile::write_array(const AnyMatrix& matrix, const ArrayShape& shape) {
  if (!file_) return;
  OutputFile& file = *file_;
  const auto write = [&file](std::span<const std::byte> bytes) { file.write(bytes.data(), bytes.size()); };
  if (has_table_name(file.name())) {
    write_table(matrix, has_samples_in_rows(shape), file);
  } else if (const auto* floats = std::get_if<Matrix>(&matrix)) {
    write_npy(floats->values(), shape, NpyType::kFloat32, 1, write);
  } else {
    write_npy(std::get<BasicMatrix<double>>(matrix).values(), shape, write);
  }
}

void ResultFile::write_text(std::string_view text) {
  if (file_) file_->write(text.data(), text.size());
}

void ResultFile::finish(Ending ending) {
  if (pictures_) pictures_->finish(ending);
  if (file_) file_->commit(ending);
}

}  // namespace rpca::cli
