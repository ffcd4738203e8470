#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace rpca::cli {

/// Prints "rpca: `text`" as one line on standard error. Control characters are shown as escapes, and whatever looks
/// like a password is hidden. Thread-safe.
void say(std::string_view text);
void warn(std::string_view text);

/// A line on standard error that is redrawn a few times a second and erased at the end. On a terminal only.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(std::string_view text);
  /// A bar with frames a second and the time left. `fraction` is NaN when the end is unknown.
  void show_frames(std::string_view activity, std::int64_t frames, double fraction);

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool due() const;

  bool terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_draw_ = start_;
};

}  // namespace rpca::cli
