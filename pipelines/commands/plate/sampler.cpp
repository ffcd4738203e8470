#include "commands/plate/sampler.hpp"

#include <algorithm>

namespace rpca::cli {
namespace {

constexpr int kRunLength = 2;      // a pair shows what keeps still
constexpr double kEarliest = 0.9;  // of the spacing
constexpr double kMostFramesReadWhole = 2000;
constexpr double kPanSpacing = 0.25;  // seconds

}  // namespace

void PlateSampler::keep_up() { spacing_ = std::min(spacing_, kPanSpacing); }

std::optional<io::VideoFrame> PlateSampler::next() {
  if (spacing_ > 0 && taken_ % kRunLength == 0) {
    run_time_ = std::max(run_time_, last_time_ - spacing_ / 2) + spacing_;
    input_.skip_to(run_time_);
  }
  // A run may begin at a key frame before its time, which saves decoding up to that time.
  std::optional<io::VideoFrame> frame = input_.next();
  while (frame && frame->time < run_time_ - kEarliest * spacing_) frame = input_.next();
  if (!frame) return std::nullopt;

  if (taken_++ == 0) {
    const double frames = input_.facts().duration / frame->duration;
    if (frames > std::max<double>(kMostFramesReadWhole, 2 * kRunLength * runs_)) {
      spacing_ = input_.facts().duration / runs_;
    }
  }
  last_time_ = frame->time;
  return frame;
}

}  // namespace rpca::cli
