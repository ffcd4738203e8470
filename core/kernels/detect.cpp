#include "kernels/detect.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/detect.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rpca::kernels::HWY_NAMESPACE {
namespace {

using std::int16_t;
using std::size_t;
using std::uint8_t;

template <class D>
HWY_INLINE hn::Vec<D> gap(D d, const uint8_t* a, const uint8_t* b) {
  return hn::Abs(hn::Sub(load(d, a), load(d, b)));
}

template <class D>
HWY_INLINE hn::Vec<D> colour_gap(D d, const Components& a, const Components& b, size_t i) {
  return hn::Add(gap(d, a[1] + i, b[1] + i), gap(d, a[2] + i, b[2] + i));
}

template <class D, class V = hn::Vec<D>>
HWY_INLINE V allowed(D d, const Tolerance& tolerance, V signal, V noise) {
  return hn::MulAdd(noise, hn::Set(d, tolerance.noise_share / kNoiseScale),
                    hn::MulAdd(signal, hn::Set(d, tolerance.slope), hn::Set(d, tolerance.base)));
}

// Calls step(tag, index) on whole vectors that cover `count`.
template <class Lane, class Step>
HWY_INLINE void over_padded_row(size_t count, const Step& step) {
  const hn::ScalableTag<Lane> d;
  for (size_t i = 0; i < count; i += hn::Lanes(d)) step(d, i);
}

// A tolerance in quarters of a level, for 16-bit arithmetic. It errs on the low side.
struct QuickTolerance {
  QuickTolerance(const Tolerance& tolerance, float times)
      : base{static_cast<int16_t>(HWY_MIN(4 * times * tolerance.base - 1, 8192))},
        slope{fixed15(4 * times * tolerance.slope / kLargestSlope)},
        noise_share{fixed15(4 * times * tolerance.noise_share / kNoiseScale)} {}

  template <class D, class V>
  HWY_INLINE auto is_exceeded(D d, V distance, V signal, V noise) const {
    const V by_signal = hn::MulFixedPoint15(hn::Mul(signal, hn::Set(d, kLargestSlope)), hn::Set(d, slope));
    const V by_noise = hn::MulFixedPoint15(noise, hn::Set(d, noise_share));
    return hn::Gt(hn::ShiftLeft<2>(distance), hn::SaturatedAdd(hn::Add(hn::Set(d, base), by_signal), by_noise));
  }

  static constexpr int16_t kLargestSlope = 4;
  int16_t base;
  int16_t slope;
  int16_t noise_share;
};

template <class D>
HWY_INLINE auto is_beyond(D d, const ComparedRow& row, QuickTolerance luma, QuickTolerance colour, size_t i) {
  const auto black = hn::Set(d, static_cast<int16_t>(row.black));
  const auto known = hn::Max(hn::Sub(load(d, row.background[0] + i), black), hn::Zero(d));
  return hn::Or(
      luma.is_exceeded(d, gap(d, row.frame[0] + i, row.background[0] + i), known, load(d, row.luma_noise + i)),
      colour.is_exceeded(d, colour_gap(d, row.frame, row.background, i), known, load(d, row.colour_noise + i)));
}

void stands_out(const ComparedRow& given, size_t count, uint8_t* out) {
  const ComparedRow row = given;
  const QuickTolerance luma{row.luma, 1};
  const QuickTolerance colour{row.colour, 1};
  for_overlapping_vectors<int16_t>(count, [&](auto d, size_t i) HWY_ATTR {
    store(d, hn::IfThenElseZero(is_beyond(d, row, luma, colour, i), hn::Set(d, 255)), out + i);
  });
}

template <class D>
HWY_INLINE void score(D d, const EvidenceRow& row, size_t i) {
  using V = hn::Vec<D>;
  const ComparedRow& both = row.compared;
  const V zero = hn::Zero(d);
  const auto slope = [&](const uint8_t* from, const uint8_t* to)
                         HWY_ATTR { return hn::Sub(load(d, to + i), load(d, from + i)); };
  const V shown = hn::Max(hn::Sub(load(d, both.frame[0] + i), hn::Set(d, both.black)), zero);
  const V known = hn::Max(hn::Sub(load(d, both.background[0] + i), hn::Set(d, both.black)), zero);
  const V across = slope(both.background[0] - 1, both.background[0] + 1);
  const V down = slope(row.background_around[0], row.background_around[1]);
  const V steepness = hn::Add(hn::Abs(across), hn::Abs(down));
  const V noise = load(d, both.luma_noise + i);
  const V luma_tolerance = allowed(d, both.luma, known, noise);
  const V colour_tolerance = allowed(d, both.colour, known, load(d, both.colour_noise + i));
  const V colour = colour_gap(d, both.frame, both.background, i);
  const V change = hn::Max(hn::Div(hn::AbsDiff(shown, known), luma_tolerance), hn::Div(colour, colour_tolerance));
  const auto counts = hn::Gt(change, hn::Set(d, row.lowest_score));
  const V points =
      hn::IfThenElseZero(counts, hn::Mul(hn::Min(change, hn::Set(d, row.highest_score)), hn::Set(d, kUnitScore)));

  // Light scales the background's slopes and colour by the same ratio as its brightness.
  const V ratio = hn::Div(hn::Add(shown, hn::Set(d, kDark)), hn::Add(known, hn::Set(d, kDark)));
  const V scale = hn::Clamp(ratio, hn::Set(d, row.deepest_shadow), hn::Set(d, 2));
  const V edge = hn::Add(hn::AbsDiff(slope(both.frame[0] - 1, both.frame[0] + 1), hn::Mul(scale, across)),
                         hn::AbsDiff(slope(row.frame_around[0], row.frame_around[1]), hn::Mul(scale, down)));
  const auto is_new = hn::Gt(edge, allowed(d, row.edge, hn::Mul(scale, steepness), noise));
  const auto tint = [&](int c) HWY_ATTR {
    const V grey = hn::Set(d, 128);
    return hn::AbsDiff(load(d, both.frame[c] + i),
                       hn::MulAdd(hn::Sub(load(d, both.background[c] + i), grey), scale, grey));
  };
  const auto shady = hn::And(hn::And(hn::Gt(ratio, hn::Set(d, row.deepest_shadow)), hn::Lt(shown, known)),
                             hn::Lt(hn::Min(hn::Add(tint(1), tint(2)), colour), colour_tolerance));

  store(d, points, row.change + i);
  store(d, hn::IfThenZeroElse(shady, points), row.unshaded + i);
  store(d, hn::IfThenElseZero(hn::And(is_new, counts), hn::Set(d, 255)), row.new_edge + i);
}

// Most quads are far inside their tolerance, and 16-bit arithmetic is enough to tell so.
void evidence(const EvidenceRow& given, size_t count) {
  const EvidenceRow row = given;
  const ComparedRow& both = row.compared;
  const QuickTolerance luma{both.luma, row.lowest_score};
  const QuickTolerance colour{both.colour, row.lowest_score};
  over_padded_row<int16_t>(count, [&](auto d, size_t i) HWY_ATTR {
    store(d, hn::Add(gap(d, both.frame[0] + i, both.background[0] + i), colour_gap(d, both.frame, both.background, i)),
          row.distance + i);
    if (hn::AllFalse(d, hn::And(hn::FirstN(d, count - i), is_beyond(d, both, luma, colour, i)))) {
      for (uint8_t* out : {row.change, row.unshaded, row.new_edge}) store(d, hn::Zero(d), out + i);
      return;
    }
    const hn::ScalableTag<float> floats;
    for (size_t part = 0; part < hn::Lanes(d); part += hn::Lanes(floats)) score(floats, row, i + part);
  });
}

// Folds each column of a 3x3 square, and then the three results.
template <class D, class Fold>
HWY_INLINE hn::Vec<D> fold_square(D d, const ThreeRows& rows, size_t i, const Fold& fold) {
  const auto column = [&](int beside) HWY_ATTR {
    return fold(load(d, rows[0] + i + beside), load(d, rows[1] + i + beside), load(d, rows[2] + i + beside));
  };
  return fold(column(-1), column(0), column(1));
}

void pool(const ThreeRows& given, size_t count, uint8_t* out) {
  const ThreeRows rows = given;
  const auto mean = [](auto a, auto b, auto c) HWY_ATTR { return hn::AverageRound(hn::AverageRound(a, c), b); };
  over_padded_row<uint8_t>(count, [&](auto d, size_t i) HWY_ATTR { store(d, fold_square(d, rows, i, mean), out + i); });
}

void near_peak(const ThreeRows& given, float share, size_t count, uint8_t* out) {
  const ThreeRows rows = given;
  const auto greatest = [](auto a, auto b, auto c) HWY_ATTR { return hn::Max(hn::Max(a, c), b); };
  over_padded_row<int16_t>(count, [&](auto d, size_t i) HWY_ATTR {
    const auto peak = hn::PromoteTo(d, fold_square(hn::Rebind<uint8_t, decltype(d)>{}, rows, i, greatest));
    const auto low = hn::Lt(load(d, rows[1] + i), hn::MulFixedPoint15(peak, hn::Set(d, fixed15(share))));
    store(d, hn::IfThenZeroElse(low, hn::Set(d, 255)), out + i);
  });
}

void cutoffs(const CutoffRow& given, size_t count, uint8_t* out) {
  const CutoffRow row = given;
  over_padded_row<int16_t>(count, [&](auto d, size_t i) HWY_ATTR {
    const auto contrast = [&](int y, int beside)
                              HWY_ATTR { return gap(d, row.frame[y] + i + beside, row.background[y] + i + beside); };
    const auto own = contrast(1, 0);
    const auto most =
        hn::Max(hn::Max(own, hn::Max(contrast(0, 0), contrast(2, 0))), hn::Max(contrast(1, -1), contrast(1, 1)));
    const auto part = hn::MulFixedPoint15(most, hn::Set(d, fixed15(row.share)));
    const auto least = hn::Set(d, row.least_contrast);
    const auto outside = hn::Eq(load(d, row.inside + i), hn::Zero(d));
    const auto settled = hn::Or(hn::Eq(load(d, row.rim + i), hn::Zero(d)), hn::Lt(most, least));
    const auto cutoff = hn::IfThenElse(settled, hn::IfThenElseZero(outside, hn::Set(d, 255)),
                                       hn::IfThenElse(outside, hn::Max(part, least), hn::Min(part, own)));
    const hn::Repartition<uint8_t, decltype(d)> bytes;
    store(bytes, hn::BitCast(bytes, hn::Or(cutoff, hn::ShiftLeft<8>(cutoff))), out + 2 * i);
  });
}

void update_history(const HistoryRow& given, size_t count) {
  const HistoryRow row = given;
  for_each_vector<float>(count, [&](auto d, size_t i) HWY_ATTR {
    using V = hn::Vec<decltype(d)>;
    const V zero = hn::Zero(d);
    const auto is_set = [&](const uint8_t* flags) HWY_ATTR { return hn::Ne(load(d, flags + i), zero); };
    const V seconds = hn::Set(d, row.seconds);
    const V steps = hn::Set(d, row.seconds * kTimerScale);
    const V luma = load(d, row.frame[0] + i);
    const V noise = load(d, row.luma_noise + i);
    const auto covered = is_set(row.covered);

    const V anchor = load(d, row.anchor + i);
    const auto moved = hn::Gt(hn::AbsDiff(luma, anchor), allowed(d, row.stillness, luma, noise));
    store(d, hn::IfThenElse(moved, luma, anchor), row.anchor + i);
    store(d, hn::IfThenZeroElse(moved, hn::Add(load(d, row.still + i), steps)), row.still + i);
    const auto travelled = is_set(row.travelled);
    store(d, hn::Add(load(d, row.proof + i), hn::IfThenZeroElse(covered, steps)), row.proof + i);
    const V held = load(d, row.held + i);
    store(d,
          hn::IfThenElse(hn::AndNot(hn::And(travelled, moved), covered), hn::Add(held, seconds),
                         hn::Max(hn::NegMulAdd(seconds, hn::Set(d, 4), held), zero)),
          row.held + i);

    const V residual = hn::Sub(luma, load(d, row.background[0] + i));
    const V off = hn::Abs(residual);
    const V restless = hn::Min(off, hn::AbsDiff(residual, load(d, row.last + i)));
    const V limit = allowed(d, row.offset, luma, noise);
    const auto stepped = hn::And(hn::Gt(off, limit),
                                 hn::Or(hn::Gt(restless, hn::Mul(limit, hn::Set(d, row.step))), is_set(row.stepped)));
    store(d, hn::IfThenElseZero(stepped, hn::Set(d, 1)), row.stepped + i);
    store(d, residual, row.last + i);

    const auto hidden = hn::Or(covered, stepped);
    const V lane =
        hn::Max(hn::Add(load(d, row.lane + i),
                        hn::IfThenElse(travelled, hn::Mul(steps, hn::Set(d, row.lane_gain)), hn::Neg(steps))),
                zero);
    store(d, lane, row.lane + i);
    const auto frozen = hn::Or(travelled, hn::And(hidden, hn::Gt(lane, zero)));
    const V growth =
        hn::IfThenElse(hidden, hn::IfThenElse(is_set(row.deep), hn::Set(d, row.growth[2]), hn::Set(d, row.growth[1])),
                       hn::Set(d, row.growth[0]));
    const auto followed = [&](V from, V levels) HWY_ATTR {
      const V pull = hn::IfThenZeroElse(frozen, hn::MulSub(levels, hn::Set(d, kNoiseScale), from));
      const V change = hn::Max(hn::Mul(pull, hn::Set(d, row.rise)), hn::Mul(pull, hn::Set(d, row.fall)));
      return hn::Max(hn::Add(from, hn::Min(change, hn::Mul(from, growth))), hn::Set(d, kLeastNoise));
    };
    store(d, followed(noise, hn::IfThenElse(hidden, restless, off)), row.luma_noise + i);
    const V colour_off = colour_gap(d, row.frame, row.background, i);
    store(d, followed(load(d, row.colour_noise + i), hn::IfThenElse(hidden, hn::Min(colour_off, restless), colour_off)),
          row.colour_noise + i);
  });
}

// A block's row of four bytes is one 32-bit lane.
void block_moments(const BlockRow& given, size_t count) {
  const BlockRow row = given;
  for_overlapping_vectors<float>(count, [&](auto d, size_t i) HWY_ATTR {
    using V = hn::Vec<decltype(d)>;
    const hn::RebindToSigned<decltype(d)> whole;
    const hn::Repartition<uint8_t, decltype(d)> bytes;
    V y = hn::Zero(d);
    V b = y;
    V yy = y;
    V bb = y;
    V yb = y;
    for (int line = 0; line < kBlock; ++line) {
      auto frame = hn::BitCast(whole, load(bytes, row.frame[line] + kBlock * i));
      auto background = hn::BitCast(whole, load(bytes, row.background[line] + kBlock * i));
      for (int column = 0; column < kBlock; ++column) {
        const V shown = hn::ConvertTo(d, hn::And(frame, hn::Set(whole, 255)));
        const V known = hn::ConvertTo(d, hn::And(background, hn::Set(whole, 255)));
        frame = hn::ShiftRight<8>(frame);
        background = hn::ShiftRight<8>(background);
        y = hn::Add(y, shown);
        b = hn::Add(b, known);
        yy = hn::MulAdd(shown, shown, yy);
        bb = hn::MulAdd(known, known, bb);
        yb = hn::MulAdd(shown, known, yb);
      }
    }
    const V share = hn::Set(d, 1.0F / (kBlock * kBlock));
    y = hn::Mul(y, share);
    b = hn::Mul(b, share);
    store(d, hn::Sub(y, hn::Set(d, row.black)), row.shown + i);
    store(d, hn::Sub(b, hn::Set(d, row.black)), row.known + i);
    store(d, hn::MulSub(yy, share, hn::Mul(y, y)), row.shown_variance + i);
    store(d, hn::MulSub(bb, share, hn::Mul(b, b)), row.known_variance + i);
    store(d, hn::MulSub(yb, share, hn::Mul(y, b)), row.covariance + i);
  });
  for (size_t i = 0; i < count; ++i) {
    const int16_t* noise = row.noise + kBlock * i;
    row.mean_noise[i] = static_cast<float>(noise[0] + noise[1] + noise[2] + noise[3]) * (1.0F / (kBlock * kNoiseScale));
  }
}

int slope_misfit(const std::array<const uint8_t*, 2>& a, const std::array<const uint8_t*, 2>& b, int cap,
                 size_t count) {
  const auto misfit = [&](auto d, size_t i) HWY_ATTR {
    const auto difference = [&](int row, size_t at)
                                HWY_ATTR { return hn::Sub(load(d, a[row] + at), load(d, b[row] + at)); };
    const auto here = difference(0, i);
    return hn::Add(hn::Min(hn::Abs(hn::Sub(difference(0, i + 2), here)), hn::Set(d, cap)),
                   hn::Min(hn::Abs(hn::Sub(difference(1, i), here)), hn::Set(d, cap)));
  };
  const hn::ScalableTag<int16_t> d;
  const hn::ScalableTag<std::int32_t> wide;
  auto even = hn::Zero(wide);
  auto odd = hn::Zero(wide);
  size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d))
    even = hn::ReorderWidenMulAccumulate(wide, misfit(d, i), hn::Set(d, 1), even, odd);
  int sum = hn::GetLane(hn::SumOfLanes(wide, hn::Add(even, odd)));
  for (; i < count; ++i) sum += hn::GetLane(misfit(hn::CappedTag<int16_t, 1>{}, i));
  return sum;
}

int capped_distance(const uint8_t* a, const uint8_t* b, uint8_t cap, size_t count) {
  const hn::ScalableTag<std::uint64_t> wide;
  auto sums = hn::Zero(wide);
  over_padded_row<uint8_t>(count, [&](auto d, size_t i) HWY_ATTR {
    const auto capped = hn::Min(apart(load(d, a + i), load(d, b + i)), hn::Set(d, cap));
    sums = hn::Add(sums, hn::SumsOf8(hn::IfThenElseZero(hn::FirstN(d, HWY_MIN(count - i, hn::Lanes(d))), capped)));
  });
  return static_cast<int>(hn::GetLane(hn::SumOfLanes(wide, sums)));
}

constexpr DetectKernels kDetectKernels{stands_out,     evidence,      pool,         near_peak,      cutoffs,
                                       update_history, block_moments, slope_misfit, capped_distance};

}  // namespace

const DetectKernels* detect_table() { return &kDetectKernels; }

}  // namespace rpca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rpca::kernels {

HWY_EXPORT(detect_table);

const DetectKernels& detect() { return *HWY_DYNAMIC_DISPATCH(detect_table)(); }

}  // namespace rpca::kernels
#endif
