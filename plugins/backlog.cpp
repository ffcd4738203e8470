#include "plugins/backlog.hpp"

#include <algorithm>
#include <utility>

namespace rpca::gst {
namespace {

constexpr double kDeferAfter = 0.1;
constexpr double kDropAfter = 0.5;
/// A backlog must shrink by this share of the stream time that passes, or frames are dropped until it has.
constexpr double kCatchUp = 0.25;
/// After this many frames that we only waited for, there is nothing queued upstream for us to clear.
constexpr int kIdleFrames = 3;

}  // namespace

Load Backlog::judge(double now, double due, double waited) {
  const double step = due - std::exchange(last_due_, due);
  const double lateness = std::max(now - due, 0.0);
  idle_frames_ = waited >= 0.9 * step ? std::min(idle_frames_ + 1, kIdleFrames) : 0;
  excused_ = step <= 0 || idle_frames_ == kIdleFrames ? lateness : std::min(excused_, lateness);
  seconds_ = lateness - excused_;

  if (seconds_ <= kDropAfter) {
    tolerated_ = kInfinity;
    return seconds_ > kDeferAfter && waited < step / 2 ? Load::kBehind : Load::kOnTime;
  }
  tolerated_ -= kCatchUp * step;
  if (seconds_ > tolerated_) return Load::kOverloaded;
  tolerated_ = seconds_;
  return Load::kBehind;
}

}  // namespace rpca::gst
