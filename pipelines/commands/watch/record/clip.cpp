#include "commands/watch/record/clip.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "cli/console.hpp"
#include "cli/output_file.hpp"
#include "commands/watch/record/torn_end.hpp"

namespace rpca::cli {

namespace fs = std::filesystem;

std::string snapshot_name(const fs::path& clip) { return clip.stem().string() + ".jpg"; }

Clip::Clip(const fs::path& folder, const std::string& stem, const Shot& frame) {
  for (int number = 1; !file_; ++number) {
    const std::string suffix = number == 1 ? "" : fmt::format("-{}", number);
    path_ = folder / fmt::format("{}{}{}", stem, suffix, container_for(frame).extension);
    if (std::error_code ignored; fs::exists(fs::symlink_status(folder / snapshot_name(path_), ignored))) continue;
    file_ = Descriptor{open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kPrivateMode)};
    if (!file_ && errno != EEXIST) fail_to_write(path_);
  }
  flock(file_.get(), LOCK_EX | LOCK_NB);
  submit([folder] { sync_folder(folder); }, 0);
}

Clip::~Clip() {
  if (!start_) unlink(path_.c_str());
}

void Clip::write(const Shot& shot) {
  if (!closed_ && !start_ && shot.is_key) start_ = shot.time;
  // Frames that are shown before the first key frame refer to pictures that the file lacks.
  if (closed_ || !start_ || shot.time < *start_) return;
  submit([this, shot] { store(shot); }, shot.bytes);
}

void Clip::keep_pace() {
  constexpr std::size_t kMostQueuedBytes = std::size_t{64} << 20;
  collect(kMostQueuedBytes);
}

void Clip::close() {
  if (!std::exchange(closed_, true) && start_) submit([this] { complete(); }, 0);
}

bool Clip::finished() {
  collect(SIZE_MAX);
  return closed_ && worker_.pending() == 0;
}

void Clip::finish() {
  close();
  worker_.wait();
  collect(0);
}

void Clip::submit(std::function<void()> job, std::size_t bytes) {
  queued_bytes_ += bytes;
  worker_.push([this, job = std::move(job), bytes] {
    if (std::exchange(broken_, true)) return bytes;
    try {
      name_write_errors(path_, job);
    } catch (const std::runtime_error&) {
      drop_torn_end(path_);
      throw;
    }
    broken_ = false;
    return bytes;
  });
}

void Clip::collect(std::size_t most_bytes) {
  while (worker_.ready() || (worker_.pending() > 0 && queued_bytes_ > most_bytes)) queued_bytes_ -= worker_.pop();
}

void Clip::store(const Shot& shot) {
  constexpr std::chrono::seconds kSyncInterval{1};
  constexpr double kLongestSoundLag = 1.25;  // seconds
  const auto now = std::chrono::steady_clock::now();
  if (!muxer_) {
    first_shots_.push_back(shot);
    next_sync_ = now + kSyncInterval;
    if (shot.is_sound || shot.time > first_shots_.front().time + kLongestSoundLag) open_muxer();
    return;
  }
  muxer_->write(shot);
  if (now < next_sync_) return;
  next_sync_ = now + kSyncInterval;
  sync();
}

void Clip::open_muxer() {
  const std::vector<Shot> shots = std::exchange(first_shots_, {});
  muxer_.emplace(file_.get(), shots.front(), shots.back().is_sound ? std::optional{shots.back()} : std::nullopt);
  for (const Shot& shot : shots) muxer_->write(shot);
}

void Clip::sync() {
  if (fdatasync(file_.get()) != 0) throw std::system_error(errno, std::generic_category());
}

void Clip::complete() {
  if (!muxer_) open_muxer();
  muxer_->finish();
  // Someone may have moved it away by now.
  if (path_.extension() != ".mp4" || !fs::exists(path_)) return sync();
  try {
    replace_file(path_, [this](int descriptor) { write_indexed_mp4(path_, descriptor); });
    sync_folder(path_.parent_path());
  } catch (const std::runtime_error& error) {
    warn(fmt::format("{}; the clip plays, but has no index", error.what()));
    sync();
  }
}

}  // namespace rpca::cli
