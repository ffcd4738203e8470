#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/frames/video_frame.hpp"
#include "io/read/errors.hpp"

namespace rpca::io {

/// A frame this close to the start or the end counts as on it, so that two ranges that meet share no frame and lose
/// none.
inline constexpr double kRangeSlack = 1e-5;

struct ReadOptions {
  std::string location;                       ///< an address, a camera device, "-", or whatever list_inputs() takes
  std::vector<std::string> more_locations{};  ///< files that follow it on the same timeline
  bool prefer_videos = false;                 ///< as for list_inputs()
  double start = 0;
  double end = std::numeric_limits<double>::infinity();
  /// If above 0, it takes the place of the rate and the times of a file. It is asked of a device, and is how often a
  /// snapshot address is polled.
  double frame_rate = 0;
  int width = 0;  ///< with `height`, the size to ask of a device
  int height = 0;
  int channel = 0;  ///< of a TIFF hyperstack, from 1; 0 if none is named
  int slice = 0;
  int threads = 0;     ///< for decoding; 0 is one for each core, and with 1 a file is read on the caller's thread
  bool sound = false;  ///< whether take_sound() gives any
  bool sound_packets = false;  ///< whether on_packet gets those of the first sound track too
  bool reads_through = false;  ///< whether all frames will be wanted, so that the decoder may run far ahead
  /// Whether to decode only the key frames of video files, where that is possible. Each comes with its `stretch`, and
  /// on_packet gets all of that by then. It does not go with `sound`, and a camera is refused.
  bool key_frames_only = false;
  /// Another stream of the same camera. on_packet gets its packets, which are not decoded, while it is up. Their
  /// times may step back a little where it takes over.
  std::string record_location{};
  std::string password{};
  std::string password_file{};
  std::string certificate{};       ///< a PEM file that TLS trusts, in place of the system's authorities
  std::string certificate_name{};  ///< whom the certificate must be made out to, if not to the address's host
  double timeout = 10;             ///< seconds of silence after which a camera or a server counts as lost

  /// Asked from any thread, also during a wait. Once it gives true, the input ends.
  std::function<bool()> stop = [] { return false; };
  // The rest run on the caller's thread, within open_reader() and next().
  std::function<void(const std::string&)> warn = [](const std::string&) {};
  /// Gets the compressed frames, unless the video is raw: in decoding order from a key frame on, and about when the
  /// decoded ones come. Their times are those of the whole input, so a frame's plus InputFacts::origin.
  std::function<void(Packet)> on_packet{};
  /// Called once for each outage of a camera: after the last frame before it, and before the first one after it.
  std::function<void(const std::string& cause)> on_lost = [](const std::string&) {};
  std::function<void(const std::string& name)> on_back = [](const std::string&) {};
};

struct InputFacts {
  std::string name;  ///< for messages; holds no password
  bool live = false;
  bool repeatable = false;  ///< whether it can be opened again, with the same frames
  bool seekable = false;    ///< whether `start` and skip_to() jump, rather than decode all that comes before
  bool several = false;     ///< whether it is an archive, or several images
  double duration = std::numeric_limits<double>::quiet_NaN();  ///< in seconds; an estimate that may change, or NaN
  double origin = 0;                                           ///< where time 0 lies in the whole input: about `start`
  std::vector<std::filesystem::path> files{};                  ///< which no output may replace
  std::vector<std::filesystem::path> videos{};                 ///< those of them that are an archive's timeline
  std::shared_ptr<const AVCodecParameters> sound{};            ///< null unless there is sound, and it was asked for
};

/// Where a moment of the input is to be found.
struct Place {
  std::string file{};                                             ///< empty for a camera or a pipe
  double offset = std::numeric_limits<double>::quiet_NaN();       ///< seconds into that file, if it is a video
  double time_of_day = std::numeric_limits<double>::quiet_NaN();  ///< seconds since 1970, if the input tells
};

/// Frames from anywhere: upright, in order, and in one of pixel_formats().
class Reader {
 public:
  Reader() = default;
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  virtual ~Reader() = default;

  /// Waits for the next frame. Returns nothing at the end, and throws DamagedInput in place of a flawed input's end.
  /// A camera ends only with LoginRefused.
  [[nodiscard]] virtual std::optional<VideoFrame> next() = 0;

  /// Says that the frames before `time` are not needed. next() goes on from a later frame, where that saves work, but
  /// from none after the one that is on screen at `time`.
  virtual void skip_to(double time) = 0;

  /// The sound that was read since the last call. It may be ahead of the frames or behind them.
  [[nodiscard]] virtual std::vector<Sound> take_sound() { return {}; }

  /// Of the moment `time` on the frames' clock, up to the last frame so far.
  [[nodiscard]] virtual Place place_of(double time) const = 0;

  [[nodiscard]] virtual const InputFacts& facts() const = 0;
};

/// The input has at least one frame, at time 0, unless `stop` came first: then this returns null. Only a live input
/// ever changes size or format; others are converted to those of their first frame. A camera that has given a frame
/// reconnects for ever, and its clock runs on through outages.
/// Throws std::runtime_error or LoginRefused, with a line that names the input and the cause.
[[nodiscard]] std::unique_ptr<Reader> open_reader(const ReadOptions& options);

}  // namespace rpca::io
