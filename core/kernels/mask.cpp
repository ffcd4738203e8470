#include "kernels/mask.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/mask.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rpca::kernels::HWY_NAMESPACE {
namespace {

using std::int16_t;
using std::size_t;
using std::uint64_t;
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

template <class D>
HWY_INLINE void score_cells(D d, const EvidenceRow& row, size_t i) {
  using V = hn::Vec<D>;
  const V zero = hn::Zero(d);
  const V shown = hn::Max(hn::Sub(load(d, row.frame[0] + i), hn::Set(d, row.black)), zero);
  const V known = hn::Max(hn::Sub(load(d, row.background[0] + i), hn::Set(d, row.black)), zero);
  const V noise = load(d, row.luma_noise + i);
  const V colour_tolerance = allowed(d, row.colour, known, load(d, row.colour_noise + i));
  const V colour = colour_gap(d, row.frame, row.background, i);
  V change = hn::Max(hn::Div(hn::AbsDiff(shown, known), allowed(d, row.luma, known, noise)),
                     hn::Div(colour, colour_tolerance));
  change =
      hn::IfThenElseZero(hn::Gt(change, hn::Set(d, row.lowest_score)), hn::Min(change, hn::Set(d, row.highest_score)));

  // Light scales the background's slopes and colour by the same ratio as its brightness.
  const V ratio = hn::Div(hn::Add(shown, hn::Set(d, 4)), hn::Add(known, hn::Set(d, 4)));
  const V scale = hn::Clamp(ratio, hn::Set(d, row.deepest_shadow), hn::Set(d, 2));
  const auto slope = [&](const uint8_t* from, const uint8_t* to)
                         HWY_ATTR { return hn::Sub(load(d, to + i), load(d, from + i)); };
  const V across = hn::Mul(scale, slope(row.background[0] - 1, row.background[0] + 1));
  const V down = hn::Mul(scale, slope(row.background_around[0], row.background_around[1]));
  const V edge = hn::Div(hn::Add(hn::AbsDiff(slope(row.frame[0] - 1, row.frame[0] + 1), across),
                                 hn::AbsDiff(slope(row.frame_around[0], row.frame_around[1]), down)),
                         allowed(d, row.edge, hn::Add(hn::Abs(across), hn::Abs(down)), noise));
  const auto tint = [&](int c) HWY_ATTR {
    const V grey = hn::Set(d, 128);
    return hn::AbsDiff(load(d, row.frame[c] + i),
                       hn::MulAdd(hn::Sub(load(d, row.background[c] + i), grey), scale, grey));
  };
  const auto shady = hn::And(hn::And(hn::Gt(ratio, hn::Set(d, row.deepest_shadow)), hn::Lt(ratio, hn::Set(d, 1))),
                             hn::Lt(hn::Min(hn::Add(tint(1), tint(2)), colour), colour_tolerance));

  const V unit = hn::Set(d, kUnitScore);
  store(d, hn::Mul(change, unit), row.change + i);
  store(d, hn::Mul(hn::IfThenElse(shady, hn::Min(change, edge), change), unit), row.solid + i);
  store(d, hn::IfThenElseZero(hn::And(hn::Gt(edge, hn::Set(d, 1)), hn::Gt(change, zero)), hn::Set(d, 255)),
        row.new_edge + i);
}

// Most cells are far inside their tolerance, and 16-bit arithmetic is enough to tell so.
bool evidence(const EvidenceRow& given, size_t count) {
  const EvidenceRow row = given;
  const auto in_quarters = [times = 4 * row.lowest_score](const Tolerance& tolerance) {
    const auto fixed = [](float share) { return static_cast<int16_t>(HWY_MIN(share * 32768, 32767)); };
    return std::array{static_cast<int16_t>(times * tolerance.base - 1), fixed(times * tolerance.slope),
                      fixed(times * tolerance.noise_share / kNoiseScale)};
  };
  const std::array<std::array<int16_t, 3>, 2> quarters{in_quarters(row.luma), in_quarters(row.colour)};
  const auto black = static_cast<int16_t>(row.black);
  bool any = false;
  const auto step = [&](auto d, size_t i) HWY_ATTR {
    const auto known = hn::Max(hn::Sub(load(d, row.background[0] + i), hn::Set(d, black)), hn::Zero(d));
    const auto exceeds = [&](auto distance, const std::array<int16_t, 3>& limit, const int16_t* noise) HWY_ATTR {
      return hn::Gt(hn::ShiftLeft<2>(distance),
                    hn::Add(hn::Add(hn::Set(d, limit[0]), hn::MulFixedPoint15(known, hn::Set(d, limit[1]))),
                            hn::MulFixedPoint15(load(d, noise + i), hn::Set(d, limit[2]))));
    };
    const auto luma = gap(d, row.frame[0] + i, row.background[0] + i);
    const auto colour = colour_gap(d, row.frame, row.background, i);
    store(d, hn::Add(luma, colour), row.distance + i);
    if (hn::AllFalse(
            d, hn::Or(exceeds(luma, quarters[0], row.luma_noise), exceeds(colour, quarters[1], row.colour_noise)))) {
      for (uint8_t* out : {row.change, row.solid, row.new_edge}) store(d, hn::Zero(d), out + i);
      return;
    }
    any = true;
    const hn::CappedTag<float, hn::MaxLanes(decltype(d){})> floats;
    for (size_t part = 0; part < hn::Lanes(d); part += hn::Lanes(floats)) score_cells(floats, row, i + part);
  };
  const hn::ScalableTag<int16_t> d;
  if (count < hn::Lanes(d) + 2) {
    for (size_t i = 1; i + 1 < count; ++i) step(hn::CappedTag<int16_t, 1>{}, i);
  } else {
    for (size_t i = 1; i + 1 < count; i += hn::Lanes(d)) step(d, HWY_MIN(i, count - 1 - hn::Lanes(d)));
  }
  return any;
}

void update_history(const HistoryRow& given, size_t count) {
  const HistoryRow row = given;
  for_each_vector<float>(count, [&](auto d, size_t i) HWY_ATTR {
    using V = hn::Vec<decltype(d)>;
    const V zero = hn::Zero(d);
    const V seconds = hn::Set(d, row.seconds);
    const V steps = hn::Set(d, row.seconds * kTimerScale);
    const V luma = load(d, row.frame[0] + i);
    const V noise = load(d, row.luma_noise + i);
    const auto open = hn::Eq(load(d, row.covered + i), zero);

    const V anchor = load(d, row.anchor + i);
    const auto moved = hn::Gt(hn::AbsDiff(luma, anchor), allowed(d, row.stillness, luma, noise));
    store(d, hn::IfThenElse(moved, luma, anchor), row.anchor + i);
    store(d, hn::IfThenZeroElse(moved, hn::Add(load(d, row.still + i), steps)), row.still + i);
    store(d, hn::Add(load(d, row.proof + i), hn::IfThenElseZero(open, steps)), row.proof + i);
    const V held = load(d, row.held + i);
    store(d, hn::IfThenElse(open, hn::Max(hn::NegMulAdd(seconds, hn::Set(d, 4), held), zero), hn::Add(held, seconds)),
          row.held + i);

    const V level = hn::Set(d, kNoiseScale);
    const auto deep = hn::Ne(load(d, row.deep + i), zero);
    const V growth = hn::IfThenElse(open, hn::Set(d, row.growth[0]),
                                    hn::IfThenElse(deep, hn::Set(d, row.growth[2]), hn::Set(d, row.growth[1])));
    const auto followed = [&](V from, V levels) HWY_ATTR {
      const V pull = hn::MulSub(levels, level, from);
      return hn::Add(from, hn::Min(hn::Max(hn::Mul(pull, hn::Set(d, row.rise)), hn::Mul(pull, hn::Set(d, row.fall))),
                                   hn::Mul(from, growth)));
    };
    const V off = hn::AbsDiff(luma, load(d, row.background[0] + i));
    const V restless = hn::Min(off, hn::AbsDiff(luma, load(d, row.last + i)));
    const V least = hn::Set(d, kLeastNoise);
    store(d, hn::Max(followed(noise, hn::IfThenElse(open, off, restless)), least), row.luma_noise + i);
    const V colour = load(d, row.colour_noise + i);
    const V colour_off = colour_gap(d, row.frame, row.background, i);
    store(d, hn::Max(followed(colour, hn::IfThenElse(open, colour_off, hn::Min(colour_off, restless))), least),
          row.colour_noise + i);
    store(d, luma, row.last + i);
  });
}

void column_sums(const BlockRows& given, size_t count, const std::array<float*, kBlockSums>& sums) {
  const BlockRows rows = given;
  for_each_vector<float>(count, [&](auto d, size_t i) HWY_ATTR {
    const hn::Rebind<std::int32_t, decltype(d)> whole;
    auto u = hn::Zero(whole);
    auto v = u;
    auto noise = u;
    auto y = hn::Zero(d);
    auto b = y;
    auto yy = y;
    auto bb = y;
    auto yb = y;
    for (size_t row = 0, at = i; row < rows.rows; ++row, at += rows.stride) {
      const auto shown = load(d, rows.frame[0] + at);
      const auto known = load(d, rows.background + at);
      y = hn::Add(y, shown);
      b = hn::Add(b, known);
      yy = hn::MulAdd(shown, shown, yy);
      bb = hn::MulAdd(known, known, bb);
      yb = hn::MulAdd(shown, known, yb);
      u = hn::Add(u, load(whole, rows.frame[1] + at));
      v = hn::Add(v, load(whole, rows.frame[2] + at));
      noise = hn::Add(noise, load(whole, rows.noise + row * rows.noise_stride + i));
    }
    size_t sum = 0;
    for (const auto& value : {y, hn::ConvertTo(d, u), hn::ConvertTo(d, v), b, yy, bb, yb, hn::ConvertTo(d, noise)}) {
      store(d, value, sums[sum++] + i);
    }
  });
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

// Folds five rows into `work`, with two more columns on each side, and then five columns of that into `out`.
template <class Fold, class Finish>
HWY_INLINE void fold_squares(const FiveRows& given, size_t count, uint8_t* work, uint8_t* out, const Fold& fold,
                             const Finish& finish) {
  const FiveRows rows = given;
  const hn::ScalableTag<uint8_t> bytes;
  for (size_t i = 0; i < count; i += hn::Lanes(bytes)) {
    auto folded = load(bytes, rows[0] + i);
    for (size_t row = 1; row < 5; ++row) folded = fold(folded, load(bytes, rows[row] + i));
    store(bytes, folded, work + 2 + i);
  }
  work[0] = work[1] = work[2];
  work[count + 3] = work[count + 2] = work[count + 1];
  const hn::ScalableTag<int16_t> d;
  for (size_t i = 0; i < count; i += hn::Lanes(d)) {
    auto folded = load(d, work + i);
    for (size_t column = 1; column < 5; ++column) folded = fold(folded, load(d, work + i + column));
    store(d, finish(d, folded, i), out + i);
  }
}

void box_mean(const FiveRows& rows, size_t count, uint8_t* work, uint8_t* out) {
  fold_squares(
      rows, count, work, out, [](auto a, auto b) HWY_ATTR { return hn::Add(a, b); },
      [](auto d, auto sum, size_t /*at*/) HWY_ATTR { return hn::MulHigh(sum, hn::Set(d, 65536 / 25 + 1)); });
}

void near_peak(const FiveRows& rows, float share, size_t count, uint8_t* work, uint8_t* out) {
  fold_squares(
      rows, count, work, out, [](auto a, auto b) HWY_ATTR { return hn::Max(a, b); },
      [middle = rows[2], fixed = static_cast<int16_t>(share * 32768)](auto d, auto peak, size_t at) HWY_ATTR {
        return hn::IfThenZeroElse(hn::Lt(load(d, middle + at), hn::MulFixedPoint15(peak, hn::Set(d, fixed))),
                                  hn::Set(d, 255));
      });
}

void pack(const uint8_t* bytes, uint8_t least, size_t words, uint64_t* bits) {
  const hn::CappedTag<uint8_t, 64> d;
  for (size_t word = 0; word < words; ++word) {
    uint64_t packed = 0;
    for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
      uint64_t part = 0;
      hn::StoreMaskBits(d, hn::Eq(hn::SaturatedSub(hn::Set(d, least), load(d, bytes + 64 * word + i)), hn::Zero(d)),
                        reinterpret_cast<uint8_t*>(&part));
      packed |= part << i;
    }
    bits[word] = packed;
  }
}

void unpack(const uint64_t* bits, size_t words, uint8_t* bytes) {
  const hn::CappedTag<uint8_t, 64> d;
  for (size_t word = 0; word < words; ++word) {
    for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
      const uint64_t part = bits[word] >> i;
      store(d, hn::VecFromMask(d, hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&part))), bytes + 64 * word + i);
    }
  }
}

void widen(const uint64_t* in, int distance, size_t words, uint64_t* out) {
  for_each_vector<uint64_t>(words, [=](auto d, size_t i) HWY_ATTR {
    const auto here = load(d, in + i);
    const auto carried = hn::Or(hn::ShiftRightSame(load(d, in + i - 1), 64 - distance),
                                hn::ShiftLeftSame(load(d, in + i + 1), 64 - distance));
    store(d, hn::Or(hn::Or3(here, hn::ShiftLeftSame(here, distance), hn::ShiftRightSame(here, distance)), carried),
          out + i);
  });
}

void thicken(const uint64_t* in, size_t distance, size_t words, uint64_t* out) {
  for_each_vector<uint64_t>(words, [=](auto d, size_t i) HWY_ATTR {
    store(d, hn::Or3(load(d, in + i - distance), load(d, in + i), load(d, in + i + distance)), out + i);
  });
}

constexpr MaskKernels kMaskKernels{evidence,  update_history, column_sums, slope_misfit, box_mean,
                                   near_peak, pack,           unpack,      widen,        thicken};

}  // namespace

const MaskKernels* mask_table() { return &kMaskKernels; }

}  // namespace rpca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rpca::kernels {

HWY_EXPORT(mask_table);

const MaskKernels& mask() { return *HWY_DYNAMIC_DISPATCH(mask_table)(); }

}  // namespace rpca::kernels
#endif
