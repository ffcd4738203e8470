#include "commands/common/private_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "cli/output_file.hpp"

namespace rpca::cli {

namespace fs = std::filesystem;

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

void make_private_folder(const fs::path& folder) {
  constexpr mode_t kFolderMode = 0770;  // with a umask of 007, cameras that run as different users can share it
  fs::path made;
  for (const fs::path& part : folder) {
    made /= part;
    if (access(made.c_str(), F_OK) != 0 && mkdir(made.c_str(), kFolderMode) != 0 && errno != EEXIST) {
      fail_to_write(folder);
    }
  }
  if (access((folder / ".").c_str(), W_OK | X_OK) != 0) fail_to_write(folder);
}

void sync_folder(const fs::path& folder) {
  if (const Descriptor entries{open(folder.c_str(), O_RDONLY | O_CLOEXEC)}) fsync(entries.get());
}

fs::path draft_of(const fs::path& path) { return path.parent_path() / ("." + path.filename().string() + ".partial"); }

void replace_file(const fs::path& path, const std::function<void(int)>& fill, Urgency urgency) {
  const fs::path draft = draft_of(path);
  unlink(draft.c_str());
  const Descriptor file{open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kPrivateMode)};
  if (!file) fail_to_write(path);
  try {
    name_write_errors(path, [&] { fill(file.get()); });
    if (urgency == Urgency::kAwaitDisk && fdatasync(file.get()) != 0) fail_to_write(path);
    if (rename(draft.c_str(), path.c_str()) != 0) fail_to_write(path);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

void replace_file(const fs::path& path, std::string_view bytes, Urgency urgency) {
  replace_file(path, [bytes](int descriptor) { write_all(descriptor, bytes); }, urgency);
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0) throw std::system_error(errno, std::generic_category());
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

}  // namespace rpca::cli
