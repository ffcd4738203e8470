#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "commands/common/private_file.hpp"
#include "commands/watch/record/clip_muxer.hpp"
#include "io/frames/worker.hpp"

namespace rpca::cli {

/// The name of the snapshot that goes with a clip.
[[nodiscard]] std::string snapshot_name(const std::filesystem::path& clip);

/// One recording. A thread of its own writes it, and flushes it to disk every second. The file is locked meanwhile.
/// Every function throws std::runtime_error, naming the file, if a write has failed.
class Clip {
 public:
  /// Creates STEM.mp4 or whatever suits `frame`; or STEM-2.mp4 and so on, if that name or its snapshot's is taken.
  Clip(const std::filesystem::path& folder, const std::string& stem, const Shot& frame);
  Clip(const Clip&) = delete;
  Clip& operator=(const Clip&) = delete;
  ~Clip();

  [[nodiscard]] std::string name() const { return path_.filename(); }
  /// The time of its first frame, once it has one.
  [[nodiscard]] std::optional<double> start() const { return start_; }

  /// The frames are all of one track. What comes before the first key frame or after close() is left out.
  void write(const Shot& shot);
  /// Waits while the disk is far behind.
  void keep_pace();
  /// Begins to write the index. A file that holds no frame is removed.
  void close();
  /// Whether it is closed and safe on disk.
  [[nodiscard]] bool finished();
  /// Waits for that.
  void finish();

 private:
  void submit(std::function<void()> job, std::size_t bytes);
  void collect(std::size_t most_bytes);
  // These run on the thread.
  void store(const Shot& shot);
  void open_muxer();
  void sync();
  void complete();

  std::filesystem::path path_;
  Descriptor file_;
  std::optional<double> start_;
  bool closed_ = false;
  std::size_t queued_bytes_ = 0;

  std::vector<Shot> first_shots_;  // until it is known whether there is sound
  std::optional<ClipMuxer> muxer_;
  std::chrono::steady_clock::time_point next_sync_;
  bool broken_ = false;  // a job has thrown, so later ones do nothing

  io::Worker<std::size_t> worker_;  // last, so that it ends before what it uses
};

}  // namespace rpca::cli
