#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "cli/command.hpp"
#include "cli/output_file.hpp"
#include "commands/common/outbox.hpp"
#include "io/read/reader.hpp"
#include "rpca/fields.hpp"

namespace rpca::cli {

[[nodiscard]] Flag events_flag(std::string& name);

/// Such as 2027-01-31T22:05:09.120Z.
[[nodiscard]] std::string utc_text(double unix_time);

/// Writes events as JSON, one to a line and each at once, on a thread of its own. docs/cameras.md describes the fields.
///
/// The log of a live input is added to, so that it outlasts restarts, and is begun anew when it is moved away. A reader
/// that falls far behind misses a camera's oldest events, and holds up any other input.
class EventLog {
 public:
  /// `name` is a file or "-". `input` must outlive the log. Unless it is the only output, a camera's log goes on when
  /// its pipe has no reader.
  EventLog(const std::string& name, FileClaims& claims, const io::Reader& input, bool only_output = true);

  /// An event's line, without the line break. `time` and the moments in `details` are on the frames' clock.
  [[nodiscard]] std::string describe(std::string_view kind, double time, const Record& details) const;

  /// Another thread may call this than the rest.
  void write(const std::string& line) { lines_.post(line + '\n'); }
  /// Also does check().
  void write(const MotionEvent& event);

  /// Throws std::system_error, naming the log, once a write has failed.
  void check() const { lines_.check(); }
  /// As Outbox::close().
  void close() { lines_.close(); }
  void finish(Ending ending);

 private:
  class File;

  const io::Reader& input_;
  std::shared_ptr<File> file_;
  Outbox<std::string> lines_;
};

}  // namespace rpca::cli
