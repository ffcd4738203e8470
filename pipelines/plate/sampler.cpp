#include "plate/sampler.hpp"

#include <algorithm>

namespace rpca::cli {
namespace {

constexpr int kRunLength = 2;      // a pair shows what keeps still
constexpr double kEarliest = 0.9;  // of the spacing
constexpr double kMostFramesReadWhole = 2000;

}  // namespace

std::optional<Picture> PlateSampler::next() {
  if (spacing_ > 0 && taken_ % kRunLength == 0) {
    run_time_ = std::max(run_time_, last_time_ - spacing_ / 2) + spacing_;
    input_.skip_to(run_time_);
  }
  // A run may begin at a key frame before its time, which saves decoding up to that time.
  std::optional<Picture> picture = input_.next();
  while (picture && picture->time < run_time_ - kEarliest * spacing_) picture = input_.next();
  if (!picture) return std::nullopt;

  if (taken_++ == 0) {
    const double frames = input_.facts().duration / picture->duration;
    if (frames > std::max<double>(kMostFramesReadWhole, 2 * kRunLength * runs_)) {
      spacing_ = input_.facts().duration / runs_;
    }
  }
  last_time_ = picture->time;
  return picture;
}

}  // namespace rpca::cli
