#pragma once

#include <optional>
#include <span>
#include <string>

#include "commands/watch/announcer.hpp"
#include "commands/watch/chronicle.hpp"
#include "commands/watch/first_failure.hpp"
#include "rpca/session.hpp"

namespace rpca::cli {

/// All that `rpca watch` does about events: clips, snapshots and alerts. Its calls do not throw: what cannot be written
/// goes to `failure`, and the rest is still done.
class Reporter {
 public:
  /// Records if `recording` names a folder. The last three must outlive it.
  Reporter(const Recorder::Options& recording, const Announcer::Options& announcing, const Settings& settings,
           const io::Reader& input, EventLog& log, FirstFailure& failure);

  void add(const io::Packet& packet);
  void add(const io::VideoFrame& frame, const Session::Result& result);
  /// Events that no frame raised: ends.
  void report(std::span<const MotionEvent> events);

  /// Comes after the ends of all events. The next frame is announced as camera-back.
  void lose_camera(const std::string& cause);
  void finish();

 private:
  void report(const MotionEvent& event);
  void announce_camera(std::string_view kind, Record details);
  void file_changes();
  void finish_clips();

  std::string name_;
  std::filesystem::path folder_;
  EventLog& log_;
  FirstFailure& failure_;
  std::optional<Chronicle> chronicle_;
  Announcer announcer_;
  std::optional<Still> latest_;
  std::optional<io::VideoFrame> best_;  // of the motion that is open
  bool lost_ = false;
};

}  // namespace rpca::cli
