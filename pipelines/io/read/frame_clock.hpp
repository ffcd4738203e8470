#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace rpca::io {

/// Turns a file's stamps into times that start at 0 and always rise. All are seconds, and a missing stamp is NaN.
class FrameClock {
 public:
  /// A missing stamp, or one that does not rise, follows on from the frame before. Later ones keep their spacing.
  double time_of(double stamp, double duration) {
    constexpr double kLongestShuffle = 0.5;
    constexpr double kLeastRise = 1e-3;  // of a frame; less is a rounding error
    const bool repeated = std::exchange(last_stamp_, stamp) == stamp;
    const double step = std::exchange(last_duration_, duration);
    double time = stamp + offset_;
    if (std::isnan(last_time_)) {
      time = 0;
    } else if (!std::exchange(seeked_, false) && !(time > last_time_ + step * kLeastRise)) {
      // After damage a decoder gives a few frames out of order. They must not push all later ones back.
      const bool shuffled = time > last_time_ - kLongestShuffle;
      time = last_time_ + (shuffled && !repeated ? std::min(step, 1e-3) : step);
      if (shuffled) return last_time_ = time;
    }
    if (!std::isnan(stamp)) offset_ = time - stamp;
    return last_time_ = time;
  }

  void after_seek() { seeked_ = true; }
  /// From stamps to times; NaN until a frame has had a stamp.
  [[nodiscard]] double offset() const { return offset_; }

 private:
  static constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

  double offset_ = kNone;
  double last_stamp_ = kNone;
  double last_time_ = kNone;
  double last_duration_ = 0;
  bool seeked_ = false;
};

}  // namespace rpca::io
