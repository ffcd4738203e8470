#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "rpca/settings.hpp"

namespace rpca::cli {

/// The files that one run reads and writes. An output never replaces an input or another output, and replaces any other
/// file only if the user said so.
class FileClaims {
 public:
  explicit FileClaims(bool overwrite) : overwrite_{overwrite} {}

  /// Comes before any claim(). Names that are no files, such as addresses, do no harm.
  void protect(const std::filesystem::path& input);
  void protect(const std::vector<std::filesystem::path>& inputs);

  /// Protects the pictures and the model that `settings` read, and claims the model that they save.
  void protect_settings(const Settings& settings);

  /// Throws std::runtime_error saying why `output` may not be written. "-" is standard output.
  void claim(const std::filesystem::path& output);
  /// The same for a file that is added to or updated, and so may exist.
  void claim_to_append(const std::filesystem::path& output);

  [[nodiscard]] bool overwrite() const { return overwrite_; }

 private:
  bool overwrite_;
  std::set<std::string> inputs_;
  std::set<std::string> outputs_;
};

enum class Ending : std::uint8_t {
  kComplete,
  kPartial,  ///< worth keeping, but not worth an earlier file
};

/// A file that is written as NAME.partial.EXT and gets its name only when it is done, so that a failed run leaves an
/// earlier file whole. Without commit() it is removed. Pipes, devices and "-" are written directly.
class OutputFile {
 public:
  /// Claims `name` and opens the file, so that an unwritable place fails before any work.
  /// With `append` it is added to directly, and stays whatever happens.
  OutputFile(std::filesystem::path name, FileClaims& claims, bool append = false);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// As the user gave it.
  [[nodiscard]] const std::filesystem::path& name() const { return name_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Unbuffered. Throws std::system_error naming the file.
  void write(const void* bytes, std::size_t count);

  /// A partial file that would replace an earlier one keeps its working name, and a warning says so.
  void commit(Ending ending = Ending::kComplete);

 private:
  std::filesystem::path name_;
  std::filesystem::path target_;  // empty when there is nothing to rename
  std::filesystem::path path_;
  bool overwrite_;
  int descriptor_ = -1;
};

/// Throws std::system_error for errno: "cannot write 'NAME': ...".
[[noreturn]] void fail_to_write(const std::filesystem::path& name);
/// Runs `step`, and puts the same words before the cause of a std::runtime_error from it.
void name_write_errors(const std::filesystem::path& name, const std::function<void()>& step);

}  // namespace rpca::cli
