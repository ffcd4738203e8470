#pragma once

#include <cstdint>
#include <limits>

namespace rpca::gst {

enum class Load : std::uint8_t {
  kOnTime,
  kBehind,      ///< put off model updates
  kOverloaded,  ///< drop the frame
};

/// Judges from the arrival of live frames how far the element has fallen behind. Lateness that dropping cannot cure,
/// such as timestamps on a wrong clock, is not held against the stream; nor is a backlog that does not grow.
class Backlog {
 public:
  /// A frame that was due at `due` arrives at `now`, `waited` after we were done with the one before. All in seconds.
  Load judge(double now, double due, double waited);

  /// Of the last frame.
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  double last_due_ = kInfinity;
  double excused_ = 0;
  double seconds_ = 0;
  double tolerated_ = kInfinity;
  int idle_frames_ = 0;
};

}  // namespace rpca::gst
