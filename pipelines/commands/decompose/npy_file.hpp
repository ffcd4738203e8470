#pragma once

#include <filesystem>
#include <memory>

#include "rpca/npy.hpp"

namespace rpca::cli {

/// Whether the name ends in .npy, in any case.
[[nodiscard]] bool has_npy_name(const std::filesystem::path& path);

/// Whether an input is to be read as an array and not as video: by its name, or else by its first bytes.
[[nodiscard]] bool is_array_file(const std::filesystem::path& path);

/// A .npy file, mapped into memory. All errors name the file.
class NpyFile {
 public:
  explicit NpyFile(const std::filesystem::path& path);

  [[nodiscard]] const NpyArray& array() const { return *array_; }
  [[nodiscard]] Matrix read(std::optional<std::size_t> sample_axis, double factor = 1) const;

  /// Throws std::runtime_error: "cannot use 'NAME': `why`".
  [[noreturn]] void refuse(std::string_view why) const;

 private:
  std::filesystem::path path_;
  std::shared_ptr<void> mapping_;
  std::optional<NpyArray> array_;
};

}  // namespace rpca::cli
