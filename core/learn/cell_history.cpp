#include "learn/cell_history.hpp"

#include <algorithm>

#include "image/grid.hpp"
#include "linalg/quantile.hpp"
#include "model/ablation.hpp"
#include "parallel/tasks.hpp"

namespace rpca {
namespace {

// Noise rises faster than it falls, so that one gust is still remembered when the next comes.
constexpr float kRiseSeconds = 3;
constexpr float kFallSeconds = 10;
// The first lessons count this many times more.
constexpr float kFirstEagerness = 4;
// The share by which it may grow in a second: in the open, under ragged cover, and under solid cover.
constexpr std::array kNoiseGrowth{2.0F, 0.65F, 0.1F};
constexpr kernels::Tolerance kStillTolerance{.base = 8, .slope = 0, .noise_share = 2.3F};
// Light and clouds drift off the background, and are learned as noise. An object, however faint, steps off it.
constexpr kernels::Tolerance kOffsetTolerance{.base = 4, .slope = 0, .noise_share = 2};
constexpr float kSuddenShare = 1;
// Where something has travelled for a second, for this many seconds what covers a cell is taken for traffic too.
constexpr float kLaneGain = 6;

}  // namespace

CellHistory::CellHistory(const Frame& grid)
    : lore_{size_of(grid.format())},
      former_{grid.format()},
      has_former_{size_of(grid.format())},
      last_(size_of(grid.format()), 0),
      anchor_{plane_of(grid).clone()},
      stepped_(last_.size(), 0),
      still_(last_.size(), 0),
      lane_(last_.size(), 0) {}

void CellHistory::calibrate(const Observation& seen) {
  // Noise differs from one cell to the next; objects and light mostly do not.
  constexpr int kStep = 7;
  std::vector<float> luma{0};
  std::vector<float> colour{0};
  for (int y = 0; y < last_.rows; y += kStep) {
    const kernels::Components frame = components_of(seen.view.grid, y);
    const kernels::Components background = components_of(seen.light.background, y);
    for (int x = 1; x < last_.cols; x += kStep) {
      const auto grain = [&](int c) {
        return std::abs(frame[c][x] - background[c][x] - frame[c][x - 1] + background[c][x - 1]);
      };
      luma.push_back(static_cast<float>(grain(0)));
      colour.push_back(static_cast<float>(grain(1) + grain(2)));
    }
  }
  // For Gaussian noise, twice this quantile is what learning would arrive at.
  const auto guess = [](std::vector<float>& grains) {
    return std::max(cv::saturate_cast<std::int16_t>(2 * quantile_of(grains, 0.3) * kernels::kNoiseScale),
                    Noise::kFirstGuess);
  };
  lore_.noise.luma = guess(luma);
  lore_.noise.colour = guess(colour);
}

void CellHistory::learn(const Observation& seen, float seconds) {
  // With little experience, each frame counts for more.
  const float weight = !uses("noise") ? 0 : std::min(seconds, 0.5F) * (1 + kFirstEagerness / (experience_ + 1));
  experience_ += seconds;
  const kernels::HistoryRow lesson{
      .seconds = seconds,
      .rise = std::min(weight / kRiseSeconds, 0.3F),
      .fall = std::min(weight / kFallSeconds, 0.3F),
      .growth = {weight * kNoiseGrowth[0], weight * kNoiseGrowth[1], weight * kNoiseGrowth[2]},
      .stillness = kStillTolerance,
      .offset = kOffsetTolerance,
      .step = kSuddenShare,
      .lane_gain = kLaneGain};
  // Objects make solid changes; leaves and spray make ragged ones.
  BitMask solid = seen.found.changed;
  constexpr int kSolidRadius = 2;
  solid.erode(kSolidRadius).dilate(2 * kSolidRadius);
  for_each_band(last_.rows, 32 * last_.cols, [&](int first, int end) {
    std::vector<std::uint8_t> covered = scratch_row(last_.cols);
    std::vector<std::uint8_t> deep = covered;
    std::vector<std::uint8_t> travelled = covered;
    kernels::HistoryRow row = lesson;
    for (int y = first; y < end; ++y) {
      seen.found.covered.get_row(y, covered.data());
      seen.found.travelled.get_row(y, travelled.data());
      solid.get_row(y, deep.data());
      seen.view.unseen.for_each_run(y, false, [&](int x, int right) {
        row.frame = components_of(seen.view.grid, y);
        row.background = components_of(seen.light.background, y);
        for (int c = 0; c < kMaxPlanes; ++c) {
          row.frame[c] += x;
          row.background[c] += x;
        }
        row.travelled = &travelled[x];
        row.deep = &deep[x];
        row.covered = &covered[x];
        row.luma_noise = lore_.noise.luma[y] + x;
        row.colour_noise = lore_.noise.colour[y] + x;
        row.stepped = stepped_[y] + x;
        row.last = last_[y] + x;
        row.anchor = anchor_[y] + x;
        row.still = still_[y] + x;
        row.proof = lore_.proof[y] + x;
        row.lane = lane_[y] + x;
        row.held = lore_.held[y] + x;
        kernels::detect().update_history(row, right - x);
      });
    }
  });
}

BitMask CellHistory::still_among(const BitMask& cells, float seconds) const {
  BitMask still = cells.blank();
  const auto least = cv::saturate_cast<std::int16_t>(seconds * kernels::kTimerScale);
  std::vector<std::uint8_t> row = scratch_row(still_.cols);
  for (int y = 0; y < still_.rows; ++y) {
    if (!cells.any_in_row(y)) continue;
    std::transform(still_[y], still_[y] + still_.cols, row.begin(),
                   [least](std::int16_t steps) { return steps >= least ? 1 : 0; });
    still.set_row(y, row.data(), 1);
  }
  return still &= cells;
}

void CellHistory::note_absorbed(const BitMask& cells, const Frame& background) {
  for (int y = 0; y < lore_.held.rows; ++y) {
    cells.for_each_run(y, true, [&](int first, int end) {
      for (int x = first; x < end; ++x) {
        // A second mistake must not push out the background that came before the first.
        if (has_former_.at({x, y}) && lore_.proof(y, x) < kProvenSeconds * kernels::kTimerScale) continue;
        has_former_.fill(y, x, x + 1, true);
        for (int c = 0; c < former_.format().pixel->component_count(); ++c)
          former_.view().row(c, y)[x] = background.view().row(c, y)[x];
      }
      std::fill(lore_.held[y] + first, lore_.held[y] + end, 0);
      std::copy(still_[y] + first, still_[y] + end, lore_.proof[y] + first);
    });
  }
}

void CellHistory::resume(Lore lore, float experience) {
  lore_ = std::move(lore);
  experience_ = experience;
}

void CellHistory::note_new(const BitMask& cells, const Frame& grid) {
  for (int y = 0; y < still_.rows; ++y) {
    cells.for_each_run(y, true, [&](int first, int end) {
      std::copy(grid.view().row(0, y) + first, grid.view().row(0, y) + end, anchor_[y] + first);
      std::fill(lore_.proof[y] + first, lore_.proof[y] + end, 0);
    });
  }
}

void CellHistory::vouch(const Frame& grid, float still_seconds) {
  plane_of(grid).copyTo(anchor_);
  still_ = cv::saturate_cast<std::int16_t>(still_seconds * kernels::kTimerScale);
  constexpr int kAmpleSeconds = 10;
  lore_.proof = kAmpleSeconds * kernels::kTimerScale;
  lore_.held = 0;
}

bool CellHistory::has_stirred(cv::Point cell, const Frame& grid) const {
  constexpr float kJustNow = 0.3F;
  const auto moved = static_cast<float>(std::abs(grid.view().row(0, cell.y)[cell.x] - anchor_(cell)));
  const float noise = static_cast<float>(lore_.noise.luma(cell)) / kernels::kNoiseScale;
  return static_cast<float>(still_(cell)) < kJustNow * kernels::kTimerScale ||
         moved > kStillTolerance.base + kStillTolerance.noise_share * noise;
}

CellHistory::Reading CellHistory::read(cv::Point cell, const Observation& seen) const {
  const ConstFrameView frame = seen.view.grid.view();
  const auto distance = [&](ConstFrameView other) {
    int levels = 0;
    for (int c = 0; c < kMaxPlanes && frame.planes[c] != nullptr; ++c)
      levels += std::abs(frame.row(c, cell.y)[cell.x] - other.row(c, cell.y)[cell.x]);
    return static_cast<float>(levels);
  };
  const float from_background = distance(seen.light.background.view());
  return {static_cast<float>(still_(cell)) / kernels::kTimerScale,
          static_cast<float>(lore_.proof(cell)) / kernels::kTimerScale, lore_.held(cell), from_background,
          has_former_.at(cell) ? distance(former_.view()) : from_background};
}

CellHistory::Reading& CellHistory::Reading::operator+=(const Reading& other) {
  still += other.still;
  proof += other.proof;
  held += other.held;
  from_background += other.from_background;
  from_former += other.from_former;
  return *this;
}

}  // namespace rpca
