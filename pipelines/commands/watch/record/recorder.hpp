#pragma once

#include <deque>
#include <functional>
#include <limits>
#include <list>
#include <string>
#include <vector>

#include "commands/watch/record/clip.hpp"

namespace rpca::cli {

/// Keeps the last seconds of a stream in memory, and writes clips of events. All times are on the packets' clock.
/// Throws std::runtime_error, naming the file or folder, when something cannot be written.
class Recorder {
 public:
  struct Options {
    std::string folder{};
    double before = 3;  ///< seconds
    double after = 3;
    double clip_length = 300;                     ///< after which an event goes on in a new file, at a key frame
    bool encode = false;                          ///< whether to record decoded frames though there are packets
    std::size_t memory = std::size_t{384} << 20;  ///< bytes for the time before an event
  };

  struct Started {
    std::string name;
    double time = 0;  ///< of its first frame
  };

  /// What has happened to the files.
  struct News {
    std::vector<Started> continuations{};  ///< of the event that is open
    std::vector<std::string> finished{};
  };

  /// `notice` is how many seconds after its start an event may be announced. `stem` names a file for a time.
  Recorder(Options options, double notice, std::function<std::string(double)> stem);

  void add(const io::Packet& packet);
  /// It is recorded only while no packets come that can be copied.
  void add(const io::VideoFrame& frame);

  /// An event began at `time`. There has been a frame.
  Started begin(double time);
  /// Its last motion was at `time`.
  void end(double time);
  /// A clip around one moment, whether or not an event is open.
  Started keep(double time);

  [[nodiscard]] News take_news() { return std::exchange(news_, {}); }

  /// The stream has ended or broken off. Returns when every file is complete.
  void finish();

 private:
  struct Recording {
    Recording(const std::string& folder, const std::string& stem, const Shot& frame) : clip{folder, stem, frame} {}

    Clip clip;
    double until = std::numeric_limits<double>::infinity();  // a later frame closes it
  };

  void take(const Shot& shot, bool remember);
  void change_track(double time);
  void continue_event(double time);
  Started start_clip(double time);
  Recording& create(double time);
  void forget_past();
  void trim();

  Options options_;
  double span_;  // seconds that `recent_` covers
  std::function<std::string(double)> stem_;
  std::optional<Shot> last_frame_;
  std::optional<double> last_packet_time_;
  std::int64_t frames_since_packet_ = 0;
  std::optional<double> last_raw_time_;  // of those in `recent_`

  std::deque<Shot> recent_;  // begins with a key frame
  std::deque<double> key_times_;
  std::size_t recent_bytes_ = 0;

  std::list<Recording> recordings_;  // one event's lead-out may overlap the next event
  Recording* open_event_ = nullptr;
  News news_;
};

}  // namespace rpca::cli
