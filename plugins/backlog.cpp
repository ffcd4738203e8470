#include "plugins/backlog.hpp"

#include <algorithm>
#include <utility>

namespace rpca::gst {
namespace {

constexpr double kDeferAfter = 0.1;
constexpr double kHarmless = 0.25;
/// A greater backlog may stay as it is, since a muxer that waits for another stream keeps us late at any speed. Frames
/// are dropped when it grows by this much over the least that it has been.
constexpr double kGrowth = 0.25;
constexpr double kGreatestBacklog = 10;
/// After this many frames that we only waited for, there is nothing queued upstream for us to clear.
constexpr int kIdleFrames = 3;

}  // namespace

Load Backlog::judge(double now, double due, double waited) {
  const double step = due - std::exchange(last_due_, due);
  const double lateness = std::max(now - due, 0.0);
  idle_frames_ = waited >= 0.9 * step ? std::min(idle_frames_ + 1, kIdleFrames) : 0;
  excused_ = step <= 0 || idle_frames_ == kIdleFrames ? lateness : std::min(excused_, lateness);
  seconds_ = lateness - excused_;

  tolerated_ = seconds_ <= kHarmless ? kGreatestBacklog : std::min(tolerated_, seconds_ + kGrowth);
  if (seconds_ > tolerated_) return Load::kOverloaded;
  return seconds_ > kDeferAfter && waited < step / 2 ? Load::kBehind : Load::kOnTime;
}

}  // namespace rpca::gst
