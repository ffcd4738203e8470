#include "commands/watch/clip.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

#include "cli/output_file.hpp"

namespace rpca::cli {
namespace {

/// A new file survives a power cut only if its folder does.
void sync_folder(const std::filesystem::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

Shot::Shot(const io::Packet& packet)
    : frame{packet},
      track{packet.codec->codec_id, packet.codec->format, packet.codec->width, packet.codec->height},
      time{packet.time},
      bytes{static_cast<std::size_t>(packet.bytes->size)},
      is_key{packet.is_key()} {}

Shot::Shot(const io::VideoFrame& raw)
    : frame{raw},
      track{AV_CODEC_ID_RAWVIDEO, raw.av().format, raw.format().width, raw.format().height},
      time{raw.time},
      bytes{raw.format().frame_bytes()},
      is_key{true} {}

Clip::Clip(const std::filesystem::path& folder, const std::string& stem) {
  for (int number = 1; descriptor_ < 0; ++number) {
    path_ = folder / (number == 1 ? stem + ".mkv" : fmt::format("{}-{}.mkv", stem, number));
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) fail_to_write(path_);
  }
  writer_.emplace(descriptor_, io::WriteOptions{".mkv", io::Content::kRecording});
  sync_folder(folder);
}

Clip::~Clip() {
  const bool is_empty = writer_->frames_written() == 0;
  writer_.reset();
  fdatasync(descriptor_);
  ::close(descriptor_);
  if (is_empty) unlink(path_.c_str());
}

void Clip::write(const Shot& shot) {
  if (shot.time > until) close();
  if (!origin_ && shot.is_key) origin_ = shot.time;
  // Frames that are shown before the first key frame refer to pictures that the file lacks.
  if (closed_ || !origin_ || shot.time < *origin_) return;
  const auto write_copy = [this](auto frame) {
    frame.time -= *origin_;
    writer_->write(frame);
  };
  name_write_errors(path_, [&] { std::visit(write_copy, shot.frame); });
}

void Clip::close() {
  closed_ = true;
  name_write_errors(path_, [this] { writer_->close(); });
}

bool Clip::finished() {
  bool idle = true;
  name_write_errors(path_, [&] { idle = writer_->idle(); });
  return closed_ && idle;
}

void Clip::finish() {
  name_write_errors(path_, [this] { writer_->finish(); });
}

}  // namespace rpca::cli
