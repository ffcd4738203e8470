#pragma once

#include <cstdint>
#include <limits>

namespace rpca {

/// The time between frames until their timestamps tell.
inline constexpr double kAssumedFrameTime = 1.0 / 25;

/// One long gap is a hole in the recording; two in a row are a slow camera.
[[nodiscard]] constexpr bool is_hole(double gap, double last_gap) {
  constexpr double kLongestStall = 1;
  constexpr double kSuddenRatio = 4;
  return gap > kLongestStall && gap > kSuddenRatio * last_gap;
}

/// Turns timestamps as they come (missing, repeated, backwards, with holes) into seconds that only move on.
class Clock {
 public:
  /// Whether the time of a hole in the recording passes, or is skipped because nothing was seen in it.
  enum class Holes : std::uint8_t { kSkip, kKeep };

  explicit Clock(Holes holes = Holes::kSkip) : holes_{holes} {}

  /// Moves to the next frame. The first is at 0.
  void advance(double timestamp);

  [[nodiscard]] double now() const { return now_; }
  /// The usual time between two frames.
  [[nodiscard]] double frame_time() const { return frame_time_; }
  /// How far a frame with this timestamp lies ahead of the present one, or NaN if that is unknown.
  [[nodiscard]] double lead(double timestamp) const { return timestamp - last_timestamp_; }

 private:
  Holes holes_;
  bool started_ = false;
  double now_ = 0;
  double frame_time_ = kAssumedFrameTime;
  double last_gap_ = frame_time_;
  double last_timestamp_ = std::numeric_limits<double>::quiet_NaN();
};

}  // namespace rpca
