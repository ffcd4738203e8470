#include "storage/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace rpca {

void throw_file_error(std::string_view verb, const std::filesystem::path& path) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), fmt::format("cannot {} {}", verb, path.string()));
}

void write_atomically(const std::filesystem::path& path, const std::function<void(std::FILE*)>& write) {
  const std::filesystem::path target = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  const FilePtr folder{std::fopen(target.parent_path().c_str(), "re")};
  if (!folder) throw_file_error("write", path);

  // The name is fixed so that what killed writers leave cannot pile up, and so writers take turns.
  const std::filesystem::path partial = target.string() + ".partial";
  flock(fileno(folder.get()), LOCK_EX);
  unlink(partial.c_str());
  constexpr mode_t kOwnerAndGroup = 0660;
  const int descriptor = open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kOwnerAndGroup);
  const FilePtr file{descriptor < 0 ? nullptr : fdopen(descriptor, "w")};
  if (!file) throw_file_error("write", path);
  try {
    if (struct stat earlier{}; stat(target.c_str(), &earlier) == 0)
      fchmod(descriptor, earlier.st_mode & kOwnerAndGroup);
    write(file.get());
    if (std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0 ||
        rename(partial.c_str(), target.c_str()) != 0) {
      throw_file_error("write", path);
    }
  } catch (...) {
    unlink(partial.c_str());
    throw;
  }
  fsync(fileno(folder.get()));
}

}  // namespace rpca
