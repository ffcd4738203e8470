#pragma once

#include <string>

namespace rpca::io {

/// FFmpeg's log is for the whole process, and quotes addresses with their passwords. From now on none of it is printed.
void silence_ffmpeg();

/// What FFmpeg tells only its log.
struct LogNotes {
  bool lost_packets = false;  ///< RTP's numbering has a gap
  std::string digest{};       ///< the algorithm that the last digest challenge names, in capitals
};

/// Fills in `notes` from the calls that this thread makes while it lives.
class LogListener {
 public:
  explicit LogListener(LogNotes& notes);
  LogListener(const LogListener&) = delete;
  LogListener& operator=(const LogListener&) = delete;
  ~LogListener();

 private:
  LogNotes* outer_;
};

}  // namespace rpca::io
