#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "io/frames/video_frame.hpp"

namespace rpca::io {

struct ReadOptions {
  std::string location;  ///< a file, a folder or pattern of images, an address, a camera device, or "-"
  double start = 0;
  double end = std::numeric_limits<double>::infinity();
  double frame_rate = 0;  ///< if above 0, it takes the place of the rate and the times of a file
  bool sound = false;     ///< whether take_sound() gives any
  std::string password_file{};
  double timeout = 10;  ///< seconds of silence after which a camera or a server counts as lost

  /// Asked from any thread, also during a wait. Once it gives true, the input ends.
  std::function<bool()> stop = [] { return false; };
  // The rest run on the caller's thread, within open_reader() and next().
  std::function<void(const std::string&)> warn = [](const std::string&) {};
  /// Gets a camera's compressed frames, if it has any, each before the decoded one and on the same clock.
  std::function<void(Packet)> on_packet{};
  /// Called once for each outage of a camera: after the last frame before it, and before the first one after it.
  std::function<void()> on_lost = [] {};
  std::function<void(const std::string& name)> on_back = [](const std::string&) {};
};

struct InputFacts {
  std::string name;  ///< for messages; holds no password
  bool live = false;
  bool repeatable = false;                                     ///< whether it can be opened again, with the same frames
  double duration = std::numeric_limits<double>::quiet_NaN();  ///< an estimate, in seconds; NaN if unknown
  double origin = 0;                                           ///< where time 0 lies in the whole input: about `start`
  std::vector<std::filesystem::path> files{};
  std::shared_ptr<const AVCodecParameters> sound{};  ///< null unless there is sound, and it was asked for
};

/// The input is cut off or damaged. Every frame that could be read has been returned, so they are worth keeping.
class DamagedInput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Frames from anywhere: upright, in order, and in one of pixel_formats().
class Reader {
 public:
  Reader() = default;
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  virtual ~Reader() = default;

  /// Waits for the next frame. Returns nothing at the end, and throws DamagedInput in place of a flawed input's end.
  [[nodiscard]] virtual std::optional<VideoFrame> next() = 0;

  /// Says that the frames before `time` are not needed. next() goes on from a later frame, where that saves work, but
  /// from none after the one that is on screen at `time`.
  virtual void skip_to(double time) = 0;

  /// The sound that was read since the last call. It may be ahead of the frames or behind them.
  [[nodiscard]] virtual std::vector<Sound> take_sound() { return {}; }

  [[nodiscard]] virtual const InputFacts& facts() const = 0;
};

/// The input has at least one frame, at time 0, unless `stop` came first: then this returns null. Only a live input
/// ever changes size or format; others are converted to those of their first frame. A camera that has given a frame
/// reconnects for ever, and its clock runs on through outages.
/// Throws std::runtime_error with a line that names the input and the cause.
[[nodiscard]] std::unique_ptr<Reader> open_reader(const ReadOptions& options);

}  // namespace rpca::io
