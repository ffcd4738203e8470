#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <optional>
#include <string>

#include "media/pipeline.hpp"
#include "watch/packet.hpp"

namespace rpca::cli {

/// One recording. Matroska can be played up to wherever it breaks off, and the file is flushed to disk every second.
/// Compressed frames are stored as they are, and raw ones as H.264. The writing is done on a thread of its own.
/// Every function throws std::runtime_error, naming the file, once a write has failed.
class Clip {
 public:
  /// Creates STEM.mkv, or STEM-2.mkv and so on if that exists.
  Clip(const std::filesystem::path& folder, const std::string& stem);
  Clip(const Clip&) = delete;
  Clip& operator=(const Clip&) = delete;
  /// Removes the file if it holds no frame.
  ~Clip();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// All packets have the same caps. Those before the first key frame are left out. Waits if the disk is far behind.
  void write(const Packet& packet);
  /// Begins to write the index. No packet may follow.
  void close();
  /// Whether it is closed and safe on disk, after waiting up to `patience` for that.
  [[nodiscard]] bool finished(std::chrono::milliseconds patience = {});

 private:
  void start(const Packet& first);
  void check(std::chrono::milliseconds patience = {});

  // These run on the pipeline's thread.
  GstPadProbeReturn on_output(GstPadProbeInfo* probe);
  void store(GstBuffer* buffer);
  void sync();

  std::filesystem::path path_;
  int descriptor_ = -1;
  double origin_ = 0;
  bool closed_ = false;

  std::atomic<int> error_ = 0;  // errno of the first failure
  int frames_begun_ = 0;        // before any failure
  off_t position_ = 0;
  std::chrono::steady_clock::time_point next_sync_;

  std::optional<Pipeline> pipeline_;
  GstElement* source_ = nullptr;
};

}  // namespace rpca::cli
