#include "learn/damage_watch.hpp"

#include <algorithm>
#include <utility>

#include "image/grid.hpp"

namespace rpca {
namespace {

// Shares of the frame.
constexpr float kSuddenRise = 0.08F;
constexpr float kGreyShare = 0.25F;
constexpr float kHealedShare = 0.03F;
// What outlasts any usual gap between key frames is the scene after all, and so is a stream that never heals.
constexpr double kLongestKeyGap = 5;
constexpr double kLongestSpell = 30;

// Real grey has noise, and is not just this level.
bool is_decoder_grey(const Observation& seen) {
  constexpr int kGrey = 128;
  constexpr int kConversionLevels = 3;
  constexpr int kSamplesAcross = 12;
  const auto [width, height] = size_of(seen.view.grid.format());
  const int step = std::max(std::min(width, height) / kSamplesAcross, 2);
  const auto is_grey = [](const kernels::Components& row, int x) {
    return row[0][x] == row[0][x - 1] && row[0][x] == row[0][x + 1] &&
           std::ranges::all_of(
               row, [&](const std::uint8_t* cells) { return std::abs(cells[x] - kGrey) <= kConversionLevels; });
  };
  float samples = 0;
  float grey = 0;
  for (int y = step / 2; y < height; y += step) {
    const kernels::Components frame = components_of(seen.view.grid, y);
    const std::uint8_t* background = seen.light.background.view().row(0, y);
    for (int x = step / 2; x + 1 < width; x += step, ++samples) {
      grey += is_grey(frame, x) && std::abs(background[x] - kGrey) > kConversionLevels ? 1 : 0;
    }
  }
  return grey > kGreyShare * samples;
}

// Garbage steps at the borders of a codec's blocks much more than inside them.
bool is_blocky(const Observation& seen, int cell) {
  constexpr int kBlockPixels = 16;
  constexpr int kChangedLevels = 6;
  constexpr double kBlockiness = 1.25;
  constexpr double kLeastExcess = 3.5;
  constexpr int kFewestBorders = 24;
  const ConstFrameView frame = seen.view.grid.view();
  const ConstFrameView background = seen.light.background.view();
  const auto change = [&](cv::Point cell) { return frame.row(0, cell.y)[cell.x] - background.row(0, cell.y)[cell.x]; };
  const auto [width, height] = size_of(seen.view.grid.format());
  const int block = kBlockPixels / cell;
  const int inside = block / 4;
  double on_borders = 0;
  double within = 0;
  int borders = 0;
  for (int y = block; y + block <= height; y += block) {
    for (int x = block; x + block <= width; x += block) {
      for (const cv::Point across : {cv::Point{1, 0}, cv::Point{0, 1}}) {
        const cv::Point border = cv::Point{x, y} + inside * cv::Point{across.y, across.x};
        // The outline of an object is no border, wherever it lies.
        if (std::min(std::abs(change(border)), std::abs(change(border - across))) < kChangedLevels) continue;
        const auto step_at = [&](cv::Point cell) { return std::abs(change(cell) - change(cell - across)); };
        ++borders;
        on_borders += step_at(border);
        within += step_at(border + inside * across) + 1;
      }
    }
  }
  return borders >= kFewestBorders && on_borders > std::max(kBlockiness * within, within + kLeastExcess * borders);
}

}  // namespace

bool DamageWatch::is_damaged(const Observation& seen, double now) {
  const float coverage = seen.found.coverage;
  const float before = std::exchange(last_coverage_, coverage);
  const bool grey = is_decoder_grey(seen);
  const bool turned_grey = !std::exchange(was_grey_, grey) && grey;
  if (turned_grey || (coverage > before + kSuddenRise && !seen.has_light_jumped() && is_blocky(seen, cell_))) {
    if (!spell_) spell_ = Spell{.start = now, .coverage_before = before};
    spell_->last_loss = now;
  }
  if (!spell_) return false;
  if ((!grey && coverage < spell_->coverage_before + kHealedShare) || now - spell_->last_loss > kLongestKeyGap ||
      now - spell_->start > kLongestSpell) {
    spell_.reset();
  }
  return spell_.has_value();
}

}  // namespace rpca
