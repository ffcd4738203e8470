#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "cli/command.hpp"
#include "cli/output_file.hpp"
#include "io/read/reader.hpp"
#include "rpca/motion.hpp"

namespace rpca::cli {

[[nodiscard]] Flag events_flag(std::string& name);

/// Writes events as JSON, one to a line and each at once. docs/cameras.md describes the fields.
class EventLog {
 public:
  /// `name` is a file or "-". The log of a live input is added to, so that it outlasts restarts, and has wall clock
  /// times.
  EventLog(const std::string& name, FileClaims& claims, const io::InputFacts& input);

  /// The frame at `time` has just come. Ties stream time to the wall clock, which may be set or drift meanwhile.
  void note_frame(double time);
  /// When the frame at `time` came, in UTC, such as 2027-01-31T22:05:09.120Z.
  [[nodiscard]] std::string wall_clock(double time) const;

  /// `recording` is a file name. Throws std::system_error naming the log.
  void write(const MotionEvent& event, std::string_view recording = {});
  void finish(Ending ending) { file_.commit(ending); }

 private:
  void put(std::string_view text);

  bool live_;
  double origin_;  // times are written as the whole input has them, whatever --start is
  OutputFile file_;
  bool kept_ = false;  // whether it is a file that is added to
  std::chrono::duration<double> wall_offset_{};
};

}  // namespace rpca::cli
