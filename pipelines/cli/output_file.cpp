#include "cli/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "cli/console.hpp"

namespace rpca::cli {
namespace {

namespace fs = std::filesystem;

// Equal for all names of one file: links, relative paths, and a standard stream that is redirected to it.
std::string identity(const fs::path& name, int standard_stream) {
  struct stat status{};
  if ((name == "-" ? fstat(standard_stream, &status) : stat(name.c_str(), &status)) == 0) {
    if (S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode)) return fmt::format("{}:{}", status.st_dev, status.st_ino);
    if (name == "-") return fmt::format("stream {}", standard_stream);
  }
  std::error_code ignored;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(name, ignored), ignored);
  return resolved.empty() ? name : resolved;
}

fs::file_status status_of(const fs::path& name) {
  std::error_code ignored;
  return fs::status(name, ignored);
}

[[noreturn]] void refuse(const fs::path& output, std::string_view why) {
  throw std::runtime_error(fmt::format("'{}' {}", output.string(), why));
}

fs::path working_name(const fs::path& target, int attempt) {
  constexpr std::size_t kLongestStem = 220;  // leaves room for the rest within NAME_MAX
  const std::string number = attempt == 1 ? "" : fmt::format("-{}", attempt);
  return target.parent_path() / fmt::format("{}.partial{}{}", target.stem().string().substr(0, kLongestStem), number,
                                            target.extension().string());
}

std::string cannot_write(const fs::path& name) {
  return name == "-" ? "cannot write to standard output" : "cannot write '" + name.string() + "'";
}

}  // namespace

void fail_to_write(const fs::path& name) {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), cannot_write(name));
}

void name_write_errors(const fs::path& name, const std::function<void()>& step) try {
  step();
} catch (const std::runtime_error& error) {
  throw std::runtime_error(fmt::format("{}: {}", cannot_write(name), error.what()));
}

void FileClaims::protect(const fs::path& input) { inputs_.insert(identity(input, STDIN_FILENO)); }

void FileClaims::protect(const std::vector<fs::path>& inputs) {
  for (const fs::path& input : inputs) protect(input);
}

void FileClaims::protect_settings(const Settings& settings) {
  for (const std::string& picture : {settings.zones_picture, settings.empty_scene}) {
    if (!picture.empty()) protect(picture);
  }
  // Naming one model for both is asking for it to be updated.
  const bool updated = identity(settings.load_model, STDIN_FILENO) == identity(settings.save_model, STDIN_FILENO);
  if (!settings.load_model.empty() && !updated) protect(settings.load_model);
  if (!settings.save_model.empty()) updated ? claim_to_append(settings.save_model) : claim(settings.save_model);
}

void FileClaims::claim(const fs::path& output) {
  claim_to_append(output);
  if (!overwrite_ && output != "-" && fs::is_regular_file(status_of(output))) {
    refuse(output, "exists; add --overwrite to replace it");
  }
}

void FileClaims::claim_to_append(const fs::path& output) {
  if (output == "/dev/null") return;
  std::string file = identity(output, STDOUT_FILENO);
  if (inputs_.contains(file)) refuse(output, "is an input, so it cannot be an output");
  if (!outputs_.insert(std::move(file)).second) refuse(output, "is given for two outputs");
  if (output != "-" && fs::is_directory(status_of(output))) refuse(output, "is a folder, not a file");
}

OutputFile::OutputFile(fs::path name, FileClaims& claims, bool append)
    : name_{std::move(name)}, path_{name_}, overwrite_{claims.overwrite()} {
  append ? claims.claim_to_append(name_) : claims.claim(name_);
  const fs::file_status earlier = status_of(name_);
  if (name_ == "-") {
    descriptor_ = dup(STDOUT_FILENO);
  } else if (append || (fs::exists(earlier) && !fs::is_regular_file(earlier))) {
    descriptor_ = open(name_.c_str(), O_WRONLY | O_CLOEXEC | (append ? O_CREAT | O_APPEND : 0), 0666);
  } else {
    if (fs::exists(earlier) && access(name_.c_str(), W_OK) != 0) fail_to_write(name_);
    target_ = fs::exists(earlier) && fs::is_symlink(name_) ? fs::canonical(name_) : name_;
    for (int attempt = 1; descriptor_ < 0 && (attempt == 1 || errno == EEXIST); ++attempt) {
      path_ = working_name(target_, attempt);
      descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    if (descriptor_ >= 0 && fs::exists(earlier)) fchmod(descriptor_, static_cast<mode_t>(earlier.permissions()));
  }
  if (descriptor_ < 0) fail_to_write(name_);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!target_.empty()) unlink(path_.c_str());
}

void OutputFile::write(const void* bytes, std::size_t count) {
  for (const char* at = static_cast<const char*>(bytes); count > 0;) {
    const ssize_t written = ::write(descriptor_, at, count);
    if (written < 0) fail_to_write(name_);
    at += written;
    count -= static_cast<std::size_t>(written);
  }
}

void OutputFile::commit(Ending ending) {
  const bool replaces = !target_.empty() && fs::exists(status_of(target_));
  // Renaming before the bytes are on disk could trade the earlier file for an empty one in a power cut.
  if (replaces && fdatasync(descriptor_) != 0) fail_to_write(name_);
  if (close(std::exchange(descriptor_, -1)) != 0) fail_to_write(name_);
  const fs::path target = std::exchange(target_, {});
  if (replaces && !overwrite_) {
    refuse(name_, fmt::format("has appeared meanwhile, so the output is left in '{}'", path_.string()));
  }
  if (replaces && ending == Ending::kPartial) {
    warn(fmt::format("'{}' is unchanged; the unfinished output is in '{}'", name_.string(), path_.string()));
  } else if (!target.empty() && std::rename(path_.c_str(), target.c_str()) != 0) {
    fail_to_write(name_);
  }
}

}  // namespace rpca::cli
