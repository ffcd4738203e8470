#pragma once

#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "media/picture.hpp"
#include "media/sound.hpp"
#include "watch/camera.hpp"

namespace rpca::cli {

/// What to read, as the user said it.
struct InputOptions {
  std::string location;  ///< a file, a folder or pattern of images, a URI, a camera device, or "-"
  double start = 0;
  double end = std::numeric_limits<double>::infinity();
  double frame_rate = 25;  ///< of images, and of video that states none
  bool quiet = false;      ///< no warnings: for a second reader of the same input
  CameraOptions camera{};
};

[[nodiscard]] Flag input_argument(InputOptions& options);
/// --start, --end, --frame-rate, and those for cameras.
[[nodiscard]] std::vector<Flag> input_flags(InputOptions& options);

struct InputFacts {
  std::string name;  ///< for messages; holds no password
  bool live = false;
  bool repeatable = false;                                     ///< whether it can be opened again, with the same frames
  double duration = std::numeric_limits<double>::quiet_NaN();  ///< an estimate, in seconds; NaN if unknown
  double origin = 0;                                           ///< where time 0 lies in the whole input: about --start
  std::vector<std::filesystem::path> files{};                  ///< for FileClaims::protect()
};

/// The input is cut off or damaged. Every frame that could be read has been returned, so they are worth keeping.
class DamagedInput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Frames from anywhere: upright, in order, and in one of pixel_formats().
class Input {
 public:
  Input() = default;
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  virtual ~Input() = default;

  /// Waits for the next frame. Returns nothing at the end, and soon after stop_requested(). Throws DamagedInput in
  /// place of an end that comes too early.
  [[nodiscard]] virtual std::optional<Picture> next() = 0;

  /// Says that the frames before `time` are not needed. next() goes on from a later frame, where that saves work, but
  /// from none after the one that is on screen at `time`.
  virtual void skip_to(double /*time*/) {}

  /// What was wrong with the frames so far, for a caller that stops before the end. Empty if nothing was.
  [[nodiscard]] virtual std::string damage() const { return {}; }

  /// The sound from `start` to `end`, on the frames' clock. Empty if there is none.
  [[nodiscard]] virtual SoundSource sound(double /*start*/, double /*end*/) const { return {}; }

  [[nodiscard]] virtual const InputFacts& facts() const = 0;
};

/// The one way in for every command. The input has at least one frame, and its first is at time 0. Only a live input
/// ever changes size or format; other inputs are converted to those of their first frame.
/// Throws std::runtime_error with a line that names the input and the cause.
[[nodiscard]] std::unique_ptr<Input> open_input(const InputOptions& options);

}  // namespace rpca::cli
