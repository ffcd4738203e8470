#pragma once

#include <memory>
#include <string>

#include "cli/output_file.hpp"
#include "media/picture.hpp"
#include "media/sound.hpp"

namespace rpca::cli {

/// Takes frames to a file, to numbered images or to the screen. Without finish() no file is left behind.
class Writer {
 public:
  Writer() = default;
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  virtual ~Writer() = default;

  /// The first picture sets size and format; later ones that differ are converted. The pixels must not change
  /// afterwards. Throws std::runtime_error with a line that names the output and the cause.
  virtual void write(const Picture& picture) = 0;
  virtual void finish(Ending ending) = 0;
};

/// The extension picks the format: .mp4 and .mov (H.264), .webm (VP9), .mkv (FFV1, lossless), .y4m or "-", and .png,
/// .tif or .jpg, which hold one picture unless the name has a number field such as %04d.
/// Throws if `name` cannot be written, before any frame is needed.
[[nodiscard]] std::unique_ptr<Writer> open_writer(const std::string& name, FileClaims& claims, SoundSource sound = {});

/// The same formats, but many times quicker to .mkv.
[[nodiscard]] std::unique_ptr<Writer> open_mask_writer(const std::string& name, FileClaims& claims);

/// A window. It shows a file's frames at their own pace and a live input's as they come. Closing it is like Ctrl-C.
[[nodiscard]] std::unique_ptr<Writer> open_window(bool live);

}  // namespace rpca::cli
