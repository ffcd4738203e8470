#pragma once

#include <deque>
#include <list>
#include <string>

#include "commands/watch/clip.hpp"

namespace rpca::cli {

/// Keeps the last seconds of a stream in memory, and writes one clip for each event.
/// Throws std::runtime_error, naming the file or folder, when something cannot be written.
class Recorder {
 public:
  struct Options {
    std::string folder{};
    double before = 3;  ///< seconds
    double after = 3;
    std::size_t memory = std::size_t{384} << 20;  ///< bytes for the time before an event
  };

  /// Makes the folder. `notice` is how many seconds after its start an event is announced.
  Recorder(Options options, double notice);

  /// A frame that the camera compressed. Once there are such frames, decoded ones are not recorded.
  void add(const io::Packet& packet);
  void add(const io::VideoFrame& frame);

  /// An event began at `time`. Returns the name of its file.
  std::string begin(double time, const std::string& stem);
  /// Its last motion was at `time`.
  void end(double time);

  /// The stream has ended or broken off. Returns when every file is complete.
  void finish();

 private:
  void take(const Shot& shot, bool remember);
  void start_over();
  void trim();

  Options options_;
  double span_;  // seconds that `recent_` covers
  bool compressed_ = false;
  Shot::Track track_{};
  std::deque<Shot> recent_;
  std::size_t recent_bytes_ = 0;
  std::list<Clip> recordings_;  // one event's lead-out may overlap the next event
  std::string event_stem_;      // empty unless an event is under way
};

}  // namespace rpca::cli
