#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/frames/video_frame.hpp"

namespace rpca::io {

enum class Content : std::uint8_t {
  kScene,
  kBackground,  ///< has no grain and seldom changes, which a quicker encoding makes use of
  kForeground,  ///< mostly black, likewise
  kCutOut,      ///< frames with their `alpha`
  kMask,        ///< 0 or 255, which has a coder of its own for .mkv
  kDifference,  ///< the middle value is zero, and stays the middle one in a picture
};

struct WriteOptions {
  /// .mp4 or .mov (H.264), .webm (VP9), .mkv (FFV1), .y4m, .tif, or for one frame .png or .jpg. In lower case.
  std::string extension;
  Content content = Content::kScene;
  std::shared_ptr<const AVCodecParameters> sound{};  ///< of the input; null for none
  bool live = false;                                 ///< whether the file must play wherever it breaks off
  double duration = 0;  ///< about how many seconds of frames will come, or NaN; a TIFF needs to know
};

[[nodiscard]] bool is_video_extension(std::string_view extension);
[[nodiscard]] bool is_image_extension(std::string_view extension);
/// Whether it takes Content::kCutOut.
[[nodiscard]] bool holds_alpha(std::string_view extension);

/// Encodes into an open file, on a thread of its own. A call waits only while that is a few frames behind.
/// Once a write has failed, every call throws std::runtime_error with the cause alone.
class Writer {
 public:
  /// The descriptor stays the caller's.
  Writer(int descriptor, WriteOptions options);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer();

  /// The first frame sets size and format; later ones that differ are converted. The pixels must not change afterwards.
  void write(const VideoFrame& frame);
  /// It is kept from time 0 to the end of the last frame.
  void write(const Sound& sound);

  /// Writes what is left, and the index. Nothing may follow.
  void finish();

  /// How many frames have reached the file, also after a failure.
  [[nodiscard]] std::int64_t frames_written() const;
  /// After finish(): what its reader should know, in words that follow the file's name. Mostly empty.
  [[nodiscard]] std::string caveat() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace rpca::io
