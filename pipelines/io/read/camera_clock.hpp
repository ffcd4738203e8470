#pragma once

#include <chrono>
#include <cmath>
#include <mutex>
#include <optional>

namespace rpca::io {

/// Seconds since a camera's first packet. Within one connection it goes by the camera's stamps, and across an outage or
/// a jump in them by the computer's clock. Thread-safe.
class CameraClock {
 public:
  /// With a `leader` it keeps to that one's time, as the second stream of a camera must.
  explicit CameraClock(const CameraClock* leader = nullptr) : leader_{leader} {}

  /// For a video packet that has just come. `stamp` is NaN if it has none.
  double time_of(double stamp);
  /// The same for sound. NaN before the connection's first video.
  double time_of_sound(double stamp);
  void reconnect();

  /// The time of a packet that came now.
  [[nodiscard]] double now() const;

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] double expected() const;

  const CameraClock* leader_;
  mutable std::mutex mutex_;  // taken before the leader's
  std::optional<Clock::time_point> last_arrival_;
  double latest_ = 0;
  double offset_ = NAN;
  double sound_shift_ = 0;
};

}  // namespace rpca::io
