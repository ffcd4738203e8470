#include "video/level_finder.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <vector>

namespace rpca {
namespace {

using Range = LevelFinder::Range;

constexpr int kByteLevels = 256;
constexpr int kCoarsestShift = 8;
constexpr int kProbedPixels = 2048;
// The shares of the pixels that lie beyond each end of a frame's extent, and of its bulk.
constexpr double kBeyondExtent = 0.01;
constexpr double kBeyondBulk = 0.25;
// The frames over which each is a median. The bulk moves only if the scene does, but an object can move a tail.
constexpr std::size_t kBulkFrames = 5;
constexpr std::size_t kTailFrames = 251;
// Frames for which a need is remembered. A change of levels costs a solve, so flicker must not cause one each time.
constexpr std::size_t kNeedFrames = 25;
// A band is narrow if its top is this many times its width. It then gets its width again on each side, for drift and
// for objects, and is given new levels before it comes within the margin of either end.
constexpr int kNarrowBand = 8;
constexpr int kWidthsPerBand = 3;
constexpr int kMarginLevels = 32;
// Finer levels must be enough for this many times the need.
constexpr double kNarrowingSlack = 1.25;

// Roberts' R2 sequence in 32-bit fixed point, which no dead row or column can line up with.
std::vector<int> probe_pixels(const VideoFormat& format, ConstFrameView frame) {
  constexpr std::uint32_t kStepAcross = 3242174889;
  constexpr std::uint32_t kStepDown = 2447445414;
  const auto place = [](std::uint32_t share, int length) {
    return static_cast<int>(std::int64_t{share} * length >> 32);
  };
  std::vector<int> values(kProbedPixels);
  for (std::uint32_t i = 0; i < values.size(); ++i) {
    std::uint16_t value = 0;
    const std::uint8_t* row = frame.row(0, place(i * kStepDown, format.height));
    std::memcpy(&value, row + sizeof value * place(i * kStepAcross, format.width), sizeof value);
    values[i] = value;
  }
  return values;
}

// Leaves out a share of the values at each end, and reorders them.
Range trimmed_range(std::vector<int>& values, double share) {
  const auto beyond = static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  const auto nth = [&](auto place) {
    std::ranges::nth_element(values, place);
    return *place;
  };
  return {nth(values.begin() + beyond), nth(values.end() - 1 - beyond)};
}

// Of an even number, the wider choice.
Range median_range(const std::deque<Range>& ranges) {
  constexpr double kHalf = 0.5;
  std::vector<int> lows(ranges.size());
  std::vector<int> highs(ranges.size());
  std::ranges::transform(ranges, lows.begin(), &Range::low);
  std::ranges::transform(ranges, highs.begin(), &Range::high);
  return {trimmed_range(lows, kHalf).low, trimmed_range(highs, kHalf).high};
}

Range joined(Range a, Range b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

void push_newest(std::deque<Range>& ranges, Range newest, std::size_t most) {
  ranges.push_front(newest);
  if (ranges.size() > most) ranges.resize(most);
}

Levels levels_for(Range range, double slack = 1) {
  const auto shift_for = [&](int span) {
    const auto steps = static_cast<unsigned>(slack * span / kByteLevels);
    return std::min(static_cast<int>(std::bit_width(steps)), kCoarsestShift);
  };
  const int band = range.high - range.low;
  if (band == 0 || kNarrowBand * band > range.high) {
    return {0, shift_for(range.high * kByteLevels / (kByteLevels - kMarginLevels))};
  }
  const int shift = shift_for(kWidthsPerBand * band);
  return {std::max((range.low + range.high - (kByteLevels << shift)) / 2, 0), shift};
}

bool suits(Levels levels, Range range) {
  const bool room_below = levels.floor == 0 || range.low >= levels.floor + (kMarginLevels << levels.shift);
  const bool room_above =
      levels.shift == kCoarsestShift || range.high <= levels.floor + ((kByteLevels - kMarginLevels) << levels.shift);
  return room_below && room_above && levels_for(range, kNarrowingSlack).shift >= levels.shift;
}

}  // namespace

bool is_measurement(const VideoFormat& format) {
  return format.pixel->bits == 16 && format.pixel->model == ColourModel::kGrey;
}

bool is_mostly_clipped(const Layout& layout, ConstFrameView frame) {
  const Levels levels = layout.levels();
  const auto clips = [&](int value) {
    return value < levels.floor || value >= levels.floor + (kByteLevels << levels.shift);
  };
  return 2 * std::ranges::count_if(probe_pixels(layout.format(), frame), clips) > kProbedPixels;
}

std::optional<Levels> LevelFinder::measure(const Layout& layout, ConstFrameView frame) {
  if (!is_measurement(layout.format())) return std::nullopt;
  std::vector<int> values = probe_pixels(layout.format(), frame);
  const Range extent = trimmed_range(values, kBeyondExtent);
  // A black or saturated frame says nothing of the scene, however many of them come.
  const bool blank = extent.low == extent.high;
  if (blank && !needs_.empty()) return std::nullopt;
  const Range need = blank ? extent : remember(trimmed_range(values, kBeyondBulk), extent);
  // Before the first frame of the scene, there are no levels worth keeping.
  if (tails_.size() != 1 && suits(layout.levels(), need)) return std::nullopt;
  const Levels levels = levels_for(need);
  return levels == layout.levels() ? std::nullopt : std::optional{levels};
}

// Returns the range that the levels must hold now.
Range LevelFinder::remember(Range bulk, Range extent) {
  push_newest(bulks_, bulk, kBulkFrames);
  push_newest(tails_, {extent.low - bulk.low, extent.high - bulk.high}, kTailFrames);
  const Range middle = median_range(bulks_);
  const Range tails = median_range(tails_);
  Range need{std::max(middle.low + tails.low, 0), middle.high + tails.high};
  // At the start little is known, and a stray frame is soon forgotten.
  push_newest(needs_, need, std::min(kNeedFrames, (tails_.size() + 1) / 2));
  for (const Range earlier : needs_) need = joined(need, earlier);
  return need;
}

}  // namespace rpca
