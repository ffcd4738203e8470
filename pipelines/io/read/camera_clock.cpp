#include "io/read/camera_clock.hpp"

#include <algorithm>

namespace rpca::io {

double CameraClock::time_of(double stamp) {
  constexpr double kLongestReorder = 2;
  constexpr double kLongestLead = 5;
  // Two streams differ a little by their encoders' delays. More than that is made up for by running fast or slow.
  constexpr double kCloseEnough = 0.3;
  constexpr double kChangeOfPace = 0.2;
  const std::scoped_lock lock{mutex_};
  const double due = leader_ != nullptr ? std::max(leader_->now(), latest_) : expected();
  double time = stamp + offset_;
  if (std::isnan(time) || time < latest_ - kLongestReorder || time > due + kLongestLead) time = due;
  if (leader_ != nullptr && time > latest_) {
    const double lag = leader_->now() - time;
    if (std::abs(lag) > kCloseEnough) time += std::copysign(kChangeOfPace * (time - latest_), lag);
  }
  if (!std::isnan(stamp)) offset_ = time - stamp;
  last_arrival_ = Clock::now();
  latest_ = std::max(latest_, time);
  return time;
}

double CameraClock::time_of_sound(double stamp) {
  // Some cameras never say how the stamps of their sound relate to those of their video.
  constexpr double kLongestSkew = 2;
  const std::scoped_lock lock{mutex_};
  const double time = stamp + offset_;
  const double shifted = time + sound_shift_;
  if (shifted < latest_ - kLongestSkew || shifted > expected() + kLongestSkew) sound_shift_ = latest_ - time;
  return time + sound_shift_;
}

void CameraClock::reconnect() {
  const std::scoped_lock lock{mutex_};
  offset_ = NAN;
  sound_shift_ = 0;
}

double CameraClock::now() const {
  const std::scoped_lock lock{mutex_};
  return expected();
}

double CameraClock::expected() const {
  return last_arrival_ ? latest_ + std::chrono::duration<double>{Clock::now() - *last_arrival_}.count() : latest_;
}

}  // namespace rpca::io
