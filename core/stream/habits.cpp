#include "stream/habits.hpp"

#include <algorithm>

#include "image/grid.hpp"
#include "stream/parallel.hpp"
#include "stream/tune.hpp"

namespace rpca {
namespace {

#define kFirstNoise static_cast<std::int16_t>(TUNE(n_init, 2) * kernels::kNoiseScale)

}  // namespace

Habits::Habits(const Frame& grid)
    : last_{plane_of(grid).clone()}, anchor_{last_.clone()}, still_(last_.size(), 0), proof_(last_.size(), 0), held_(last_.size(), 0) {
  noise_.luma = cv::Mat1s(last_.size(), kFirstNoise);
  noise_.colour = noise_.luma.clone();
}

void Habits::learn(const Observation& seen, float seconds) {
  // With little experience, each frame counts for more.
  const float weight = std::min(seconds, 0.5F) * (1 + TUNE(n_warm, 3) / (experience_ + TUNE(n_w0, 1)));
  experience_ += seconds;
  const kernels::HabitsRow lesson{.seconds = seconds,
                                  .rise = std::min(weight / TUNE(n_up, 3), 0.3F),
                                  .fall = std::min(weight / TUNE(n_down, 10), 0.3F),
                                  .growth = {weight * TUNE(n_grow, 2), weight * TUNE(n_tgrow, 0.5), weight * TUNE(n_mgrow, 0.1)},
                                  .stillness = {TUNE(st0, 8), 0, TUNE(stk, 2.3)}};
  for_each_band(last_.rows, 32 * last_.cols, [&](int first, int end) {
    std::vector<std::uint8_t> covered = scratch_row(last_.cols);
    std::vector<std::uint8_t> deep = covered;
    kernels::HabitsRow row = lesson;
    row.deep = deep.data();
    row.covered = covered.data();
    for (int y = first; y < end; ++y) {
      seen.covered.get_row(y, covered.data());
      seen.deep.get_row(y, deep.data());
      row.frame = components_of(seen.grid, y);
      row.background = components_of(seen.background, y);
      row.luma_noise = noise_.luma[y];
      row.colour_noise = noise_.colour[y];
      row.last = last_[y];
      row.anchor = anchor_[y];
      row.still = still_[y];
      row.proof = proof_[y];
      row.held = held_[y];
      kernels::mask().habits(row, last_.cols);
    }
  });
}

BitMask Habits::still_for(float seconds) const {
  BitMask cells{still_.size()};
  cv::Mat1b steps = padded_plane(still_.size());
  still_.convertTo(steps, CV_8U);
  for (int y = 0; y < steps.rows; ++y) cells.set_row(y, steps[y], cv::saturate_cast<std::uint8_t>(seconds * kernels::kTimerScale));
  return cells;
}

void Habits::settle(const BitMask& cells) {
  cells.for_each([&](cv::Point cell) {
    held_(cell) = 0;
    proof_(cell) = still_(cell);
  });
}

void Habits::vouch(const Frame& grid, float still_seconds) {
  plane_of(grid).copyTo(anchor_);
  still_ = cv::saturate_cast<std::int16_t>(still_seconds * kernels::kTimerScale);
  proof_ = 10 * kernels::kTimerScale;
  held_ = 0;
}

cv::Vec3f Habits::timers(cv::Point cell) const {
  return {static_cast<float>(still_(cell)) / kernels::kTimerScale, static_cast<float>(proof_(cell)) / kernels::kTimerScale, held_(cell)};
}

}  // namespace rpca
