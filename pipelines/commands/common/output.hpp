#pragma once

#include <memory>
#include <string>

#include "cli/output_file.hpp"
#include "io/write/writer.hpp"

namespace rpca::cli {

/// Takes frames to a file, to numbered images or to the screen. Without finish() no file is left behind.
/// Its calls throw std::runtime_error with a line that names the output and the cause.
class Output {
 public:
  Output() = default;
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  virtual ~Output() = default;

  /// As io::Writer::write().
  virtual void write(const io::VideoFrame& frame) = 0;
  virtual void add_sound(const io::Sound& /*sound*/) {}
  virtual void finish(Ending ending) = 0;
};

/// The extension picks the format, and "-" is Y4M. An image holds one frame, unless it is a TIFF or its name has a
/// number field such as %04d. Throws if `name` cannot be written, before any frame is needed. What is `live` cannot be
/// made again, so finish() keeps what was written even after a failure. `duration` is as in io::WriteOptions.
[[nodiscard]] std::unique_ptr<Output> open_output(const std::string& name, FileClaims& claims,
                                                  io::Content content = io::Content::kScene,
                                                  std::shared_ptr<const AVCodecParameters> sound = {},
                                                  bool live = false, double duration = 0);

/// Whether the frames become the pages of one file.
[[nodiscard]] bool is_tiff_stack(const std::string& name);

/// One image, whatever the name contains.
[[nodiscard]] std::unique_ptr<Output> open_still_output(const std::string& name, FileClaims& claims);

/// For I420. It shows a file's frames at their own pace and a live input's as they come. Closing it is like Ctrl-C.
[[nodiscard]] std::unique_ptr<Output> open_window(bool live);

}  // namespace rpca::cli
