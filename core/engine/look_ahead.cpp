#include "engine/look_ahead.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "rpca/memory.hpp"

namespace rpca {
namespace {

// The first learning makes do with fewer seconds rather than hold more than this.
constexpr std::size_t kMostBytesToLearnFrom = 512 << 20;
// Where it gets only key frames, it goes on past `history` until it has this many.
constexpr std::size_t kFewestFramesToLearnFrom = 5;

// Containers round timestamps to the millisecond. That must not hold a frame for one more.
double less_rounding(double seconds) {
  constexpr double kRounding = 0.0011;
  return std::max(seconds - kRounding, seconds / 2);
}

}  // namespace

double longest_delay(double lookahead, double interval) {
  return std::ceil(less_rounding(lookahead) / interval) * interval;
}

LookAhead::LookAhead(const Feed& feed, const Settings& settings)
    : feed_{feed},
      lookahead_{settings.lookahead},
      history_{settings.history},
      window_{static_cast<std::size_t>(settings.window)} {}

bool LookAhead::is_learning() const {
  if (!feed_.learns_first) return false;
  if (feed_.holds_frames && waiting_.size() * feed_.format.frame_bytes() > kMostBytesToLearnFrom) return false;
  return seen_.now() < less_rounding(history_) || waiting_.size() < window_ ||
         decoded_ < std::min(window_, kFewestFramesToLearnFrom);
}

bool LookAhead::wants_more() const {
  if (is_learning()) return true;
  return lookahead_ > 0 && (waiting_.empty() || elapsed_ - waiting_.front() < less_rounding(lookahead_));
}

double LookAhead::learning_progress() const { return is_learning() ? std::min(seen_.now() / history_, 1.0) : 1; }

void LookAhead::note_preview(double timestamp, bool is_decoded) {
  decoded_ += is_decoded ? 1 : 0;
  seen_.advance(timestamp);
  const double step = timestamp - std::exchange(last_timestamp_, timestamp);
  elapsed_ += step > 0 && std::isfinite(step) ? step : feed_.interval;
  if (feed_.holds_frames && lookahead_ > 0 && !waiting_.empty()) check_memory();
  waiting_.push_back(elapsed_);
}

void LookAhead::note_split() {
  feed_.learns_first = false;
  if (!waiting_.empty()) waiting_.pop_front();
}

void LookAhead::clear() { waiting_.clear(); }

void LookAhead::check_memory() const {
  // Either the frame rate or the timestamps may be wrong, so both must say that the frames will not fit.
  const auto held = static_cast<double>(waiting_.size());
  const double measured = (elapsed_ - waiting_.front()) / held;
  const double frames = std::max(lookahead_ / std::max(feed_.interval, measured), held + 1);
  const double needed = frames * static_cast<double>(feed_.format.frame_bytes());
  const double allowed = static_cast<double>(machine_memory()) / 2;
  if (needed <= allowed) return;
  throw std::invalid_argument(fmt::format(
      "lookahead={} holds {:.0f} frames of {}x{}, which take {:.1f} GB, and at most {:.1f} GB (half of the memory) may "
      "be used; lower lookahead or scale the video down",
      lookahead_, frames, feed_.format.width, feed_.format.height, needed / 1e9, allowed / 1e9));
}

}  // namespace rpca
