#pragma once

#include <deque>
#include <optional>

namespace rpca {

/// Sums of frame times fall a rounding error short of the round figures that users set.
inline constexpr double kTimeSlack = 1e-6;

/// A frame's time on two clocks.
struct Instant {
  double time = 0;     ///< the caller's, which events carry, and which may jump
  double elapsed = 0;  ///< seconds of footage since the first frame, which durations are measured in
};

[[nodiscard]] inline Instant later(Instant a, Instant b) { return b.elapsed > a.elapsed ? b : a; }

/// Remembers the times of the last frames, so that an event that is dated back gets the very time of one.
class EventClock {
 public:
  /// Moves to the next frame. It comes before the other calls.
  void advance(double time);

  [[nodiscard]] Instant now() const { return recent_.back(); }
  /// The frame that is nearest to that, or the first. It is an estimate for frames that are long gone.
  [[nodiscard]] Instant ago(double seconds) const;

 private:
  std::deque<Instant> recent_;
  std::optional<double> last_step_;
};

}  // namespace rpca
