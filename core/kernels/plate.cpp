#include "kernels/plate.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/plate.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <vector>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rpca::kernels::HWY_NAMESPACE {
namespace {

using std::size_t;
using std::uint16_t;
using std::uint8_t;

void colour_distance(const ColourRows& a, const ColourRows& b, size_t count, uint8_t* out) {
  for_each_vector<uint8_t>(count, [&](auto d, size_t i) HWY_ATTR {
    auto sum = hn::Zero(d);
    for (size_t c = 0; c < a.size(); ++c) sum = hn::SaturatedAdd(sum, apart(load(d, a[c] + i), load(d, b[c] + i)));
    store(d, sum, out + i);
  });
}

// A stretch of every sample, in one light and as words, which stays in the cache while its median is sought.
struct MedianTile {
  static constexpr size_t kLength = 128;

  explicit MedianTile(size_t samples) : values(samples * kLength), weights(samples * kLength) {}

  std::vector<uint16_t> values;
  std::vector<uint16_t> weights;
};

template <class Element>
void fill_tile(const MedianRow& row, size_t first, size_t count, MedianTile& tile) {
  const Element* centre = static_cast<const Element*>(row.centre) + first;
  const auto peak = static_cast<float>((1 << row.bits) - 1);
  for (size_t j = 0; j < row.samples.size(); ++j) {
    const Element* sample = static_cast<const Element*>(row.samples[j]) + first;
    const uint8_t* weight = row.weights[j] + first;
    const float gain = row.gains[j];
    uint16_t* values = &tile.values[j * MedianTile::kLength];
    uint16_t* weights = &tile.weights[j * MedianTile::kLength];
    for_each_vector<uint16_t>(count, [&](auto d, size_t i) HWY_ATTR {
      store(d, load(d, sample + i), values + i);
      store(d, hn::Add(load(d, weight + i), hn::Set(d, 1)), weights + i);
    });
    if (gain == 1) continue;
    for_each_vector<float>(count, [&](auto d, size_t i) HWY_ATTR {
      const auto dark = load(d, centre + i);
      const auto lit = hn::MulAdd(hn::Sub(load(d, sample + i), dark), hn::Set(d, gain), dark);
      store(d, hn::Min(lit, hn::Set(d, peak)), values + i);
    });
  }
}

// Finds the median bit by bit, which takes no sorting and no branches.
template <class Element>
void median(const MedianRow& row, size_t count, void* out) {
  MedianTile tile{row.samples.size()};
  const size_t end = tile.values.size();
  std::array<uint16_t, MedianTile::kLength> medians{};
  for (size_t first = 0; first < count; first += MedianTile::kLength) {
    const size_t length = std::min(MedianTile::kLength, count - first);
    fill_tile<Element>(row, first, length, tile);
    const hn::ScalableTag<uint16_t> d;
    for (size_t i = 0; i < length; i += hn::Lanes(d)) {
      auto total = hn::Zero(d);
      for (size_t at = i; at < end; at += MedianTile::kLength) total = hn::Add(total, load(d, &tile.weights[at]));
      auto found = hn::Zero(d);
      for (int bit = row.bits - 1; bit >= 0; --bit) {
        const auto trial = hn::Or(found, hn::Set(d, static_cast<uint16_t>(1 << bit)));
        auto below = hn::Zero(d);
        for (size_t at = i; at < end; at += MedianTile::kLength) {
          const auto is_below = hn::Lt(load(d, &tile.values[at]), trial);
          below = hn::Add(below, hn::IfThenElseZero(is_below, load(d, &tile.weights[at])));
        }
        found = hn::IfThenElse(hn::Gt(below, hn::ShiftRight<1>(total)), found, trial);
      }
      store(d, found, &medians[i]);
    }
    std::copy_n(medians.begin(), length, static_cast<Element*>(out) + first);
  }
}

void weigh_by_contrast(const std::array<const uint8_t*, 3>& luma, const Contrast& contrast, size_t count,
                       uint8_t* weight) {
  if (count < 3) return;
  const float scale = 1 / contrast.enough;
  for_each_vector<float>(count - 2, [&](auto d, size_t left) HWY_ATTR {
    const size_t i = left + 1;
    const auto here = load(d, luma[1] + i);
    const auto lesser_step = [&](const uint8_t* before, const uint8_t* after) HWY_ATTR {
      return hn::Min(hn::AbsDiff(load(d, before), here), hn::AbsDiff(load(d, after), here));
    };
    const auto steps = hn::Add(lesser_step(luma[1] + left, luma[1] + i + 1), lesser_step(luma[0] + i, luma[2] + i));
    const auto slopes = hn::Mul(steps, hn::Set(d, 4));
    const auto brightness = hn::Max(hn::Sub(here, hn::Set(d, contrast.black)), hn::Zero(d));
    const auto sum = hn::Add(slopes, hn::Mul(brightness, hn::Set(d, contrast.brightness_share)));
    const auto share = hn::Min(hn::Mul(sum, hn::Set(d, scale)), hn::Set(d, 1));
    store(d, hn::Mul(load(d, weight + i), hn::Mul(share, hn::Mul(share, share))), weight + i);
  });
  weight[0] = weight[1];
  weight[count - 1] = weight[count - 2];
}

template <class D>
HWY_INLINE void take_colour(D d, hn::Mask<D> where, const ColourRows& frame, const TallyRow::Slot& slot, size_t i) {
  for (size_t c = 0; c < frame.size(); ++c) {
    store(d, hn::IfThenElse(where, load(d, frame[c] + i), load(d, slot.colour[c] + i)), slot.colour[c] + i);
  }
}

void tally(const TallyRow& row, size_t count, uint8_t* new_leader) {
  std::fill_n(new_leader, count, 0);
  for_each_vector<std::int16_t>(count, [&](auto d, size_t i) HWY_ATTR {
    const auto differs = [&](const TallyRow::Slot& slot) HWY_ATTR {
      auto distance = hn::Zero(d);
      for (size_t c = 0; c < row.frame.size(); ++c) {
        distance = hn::Add(distance, hn::Abs(hn::Sub(load(d, row.frame[c] + i), load(d, slot.colour[c] + i))));
      }
      return hn::Gt(distance, hn::Set(d, row.tolerance));
    };
    const auto record = load(d, row.leader.score + i);
    const auto moves = hn::Gt(load(d, row.motion + i), hn::Set(d, row.most_motion));
    const auto settled = hn::Eq(record, hn::Set(d, INT16_MAX));
    const auto weight = hn::IfThenZeroElse(hn::Or(moves, settled), load(d, row.weight + i));
    auto uncounted = hn::Gt(weight, hn::Zero(d));
    auto reached = hn::Zero(d);
    auto least = hn::Set(d, INT16_MAX);
    for (const TallyRow::Slot& slot : row.slots) {
      if (hn::AllFalse(d, uncounted)) break;
      const auto before = load(d, slot.score + i);
      const auto matches = hn::AndNot(differs(slot), uncounted);
      const auto after = hn::SaturatedAdd(before, hn::IfThenElseZero(matches, weight));
      store(d, after, slot.score + i);
      reached = hn::IfThenElse(matches, after, reached);
      uncounted = hn::AndNot(matches, uncounted);
      least = hn::Min(least, before);
    }
    for (const TallyRow::Slot& slot : row.slots) {
      if (hn::AllFalse(d, uncounted)) break;
      const auto before = load(d, slot.score + i);
      const auto yields = hn::And(uncounted, hn::Eq(before, least));
      take_colour(d, yields, row.frame, slot, i);
      store(d, hn::IfThenElse(yields, weight, before), slot.score + i);
      reached = hn::IfThenElse(yields, weight, reached);
      uncounted = hn::AndNot(yields, uncounted);
    }
    const auto leads = hn::And(hn::Gt(reached, record), hn::Or(differs(row.leader), hn::Eq(record, hn::Zero(d))));
    store(d, hn::Max(reached, record), row.leader.score + i);
    if (hn::AllFalse(d, leads)) return;
    take_colour(d, leads, row.frame, row.leader, i);
    store(d, hn::IfThenElseZero(leads, hn::Set(d, UINT8_MAX)), new_leader + i);
  });
}

constexpr PlateKernels kPlateKernels{colour_distance, median<uint8_t>, median<uint16_t>, weigh_by_contrast, tally};

}  // namespace

const PlateKernels* plate_table() { return &kPlateKernels; }

}  // namespace rpca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rpca::kernels {

HWY_EXPORT(plate_table);

const PlateKernels& plate() { return *HWY_DYNAMIC_DISPATCH(plate_table)(); }

}  // namespace rpca::kernels
#endif
