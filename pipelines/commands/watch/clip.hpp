#pragma once

#include <array>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <variant>

#include "io/write/writer.hpp"

namespace rpca::cli {

/// One frame as it will be recorded: compressed by the camera, or raw.
struct Shot {
  /// Codec, pixel format and size, which a file cannot change. Other details may, since the frames carry them too.
  using Track = std::array<int, 4>;

  explicit Shot(const io::Packet& packet);
  explicit Shot(const io::VideoFrame& raw);

  std::variant<io::Packet, io::VideoFrame> frame;
  Track track;
  double time;
  std::size_t bytes;
  bool is_key;
};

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

  /// All shots are of one track. Those before the first key frame or after close() are left out. Waits if the disk is
  /// far behind.
  void write(const Shot& shot);
  /// Begins to write the index.
  void close();
  /// Whether it is closed and safe on disk.
  [[nodiscard]] bool finished();
  /// Waits for that.
  void finish();

  double until = std::numeric_limits<double>::infinity();  ///< a later shot closes it

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
  std::optional<double> origin_;
  bool closed_ = false;
  std::optional<io::Writer> writer_;  // ends before the descriptor is closed
};

}  // namespace rpca::cli
