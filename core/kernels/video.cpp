#include "kernels/video.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/video.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rpca::kernels::HWY_NAMESPACE {
namespace {

using std::int16_t;
using std::size_t;
using std::uint16_t;
using std::uint8_t;

template <class T>
constexpr bool kIsByte = sizeof(T) == 1;
template <class T>
using Wide = std::conditional_t<kIsByte<T>, int16_t, std::int32_t>;
template <class T>
using BasisValue = std::conditional_t<kIsByte<T>, int16_t, float>;
template <class T>
constexpr float kBasisScale = kIsByte<T> ? kByteBasisScale : 1;

template <class T>
const T* as(const void* row) {
  return static_cast<const T*>(row);
}

template <class T>
void average(std::span<const void* const> rows, Levels levels, size_t count, uint8_t* out) {
  if (kIsByte<T> && rows.size() == 1) {
    std::memcpy(out, rows[0], count);
    return;
  }
  const int shift = std::countr_zero(rows.size()) + levels.shift;
  const int start = (1 << shift) / 2 - levels.floor * static_cast<int>(rows.size());
  const auto average_of = [=](auto some) HWY_ATTR {
    for_overlapping_vectors<Wide<T>>(count, [=](auto d, size_t i) HWY_ATTR {
      auto sum = hn::Set(d, start);
      for (const void* row : some) sum = hn::Add(sum, load(d, as<T>(row) + i));
      store(d, hn::ShiftRightSame(sum, shift), out + i);
    });
  };
  // The usual counts keep their pointers in registers.
  if (rows.size() == 2) {
    average_of(std::array{rows[0], rows[1]});
  } else if (rows.size() == 4) {
    average_of(std::array{rows[0], rows[1], rows[2], rows[3]});
  } else {
    average_of(rows);
  }
}

// The products leave values at 16 times their size, and the gain at 4 times.
template <int Rank>
void project_bytes(const ProjectRow& row, size_t count, uint8_t* out) {
  std::array<int16_t, Rank> coefficients{};
  std::array<const int16_t*, Rank> basis{};
  for (int k = 0; k < Rank; ++k) {
    coefficients[k] = fixed15(row.coefficients[k] / 4);
    basis[k] = as<int16_t>(row.basis[k]) + row.first;
  }
  for_overlapping_vectors<int16_t>(count, [=, share = fixed15(row.below_share), gain_above = row.gain_above + row.first,
                                           gain_below = row.gain_below + row.first,
                                           bias = as<uint8_t>(row.bias)](auto d, size_t i) HWY_ATTR {
    auto sum = hn::MulFixedPoint15(load(d, basis[0] + i), hn::Set(d, coefficients[0]));
    for (int k = 1; k < Rank; ++k)
      sum = hn::SaturatedAdd(sum, hn::MulFixedPoint15(load(d, basis[k] + i), hn::Set(d, coefficients[k])));
    const auto above = load(d, gain_above + i);
    const auto gain = hn::Add(above, hn::MulFixedPoint15(hn::Sub(load(d, gain_below + i), above), hn::Set(d, share)));
    const auto lit = hn::MulFixedPoint15(hn::MulFixedPoint15(sum, gain), hn::Set(d, 32768 / 4));
    store(d, hn::Add(lit, load(d, bias + i)), out + i);
  });
}

template <int Rank>
void project_words(const ProjectRow& given, size_t count, uint16_t* out) {
  const ProjectRow row = given;
  for_overlapping_vectors<float>(count, [=](auto d, size_t i) HWY_ATTR {
    auto sum = hn::Zero(d);
    for (int k = 0; k < Rank; ++k) {
      sum = hn::MulAdd(load(d, as<float>(row.basis[k]) + row.first + i), hn::Set(d, row.coefficients[k] / kUnitGain),
                       sum);
    }
    const auto above = load(d, row.gain_above + row.first + i);
    const auto gain =
        hn::MulAdd(hn::Sub(load(d, row.gain_below + row.first + i), above), hn::Set(d, row.below_share), above);
    store(d, hn::Min(hn::MulAdd(sum, gain, load(d, as<uint16_t>(row.bias) + i)), hn::Set(d, row.peak)), out + i);
  });
}

template <class T>
void project(const ProjectRow& row, size_t count, void* out) {
  if constexpr (kIsByte<T>) {
    constexpr std::array kByRank{project_bytes<1>, project_bytes<2>, project_bytes<3>};
    kByRank[row.rank - 1](row, count, static_cast<T*>(out));
  } else {
    constexpr std::array kByRank{project_words<1>, project_words<2>, project_words<3>};
    kByRank[row.rank - 1](row, count, static_cast<T*>(out));
  }
}

// Solves normal * x = right in every lane by elimination. Only the upper triangle of `normal` is used.
template <int Rank, class V>
HWY_INLINE void solve_in_place(V (&normal)[Rank][Rank], V (&right)[Rank]) {
  for (int pivot = 0; pivot < Rank; ++pivot) {
    for (int k = pivot + 1; k < Rank; ++k) {
      const V factor = hn::Div(normal[pivot][k], normal[pivot][pivot]);
      for (int l = k; l < Rank; ++l) normal[k][l] = hn::NegMulAdd(factor, normal[pivot][l], normal[k][l]);
      right[k] = hn::NegMulAdd(factor, right[pivot], right[k]);
    }
  }
  for (int k = Rank - 1; k >= 0; --k) {
    for (int l = k + 1; l < Rank; ++l) right[k] = hn::NegMulAdd(normal[k][l], right[l], right[k]);
    right[k] = hn::Div(right[k], normal[k][k]);
  }
}

// Works in units of the cutoff. `values` is the first of the element's samples, which lie `stride` apart.
template <class T, int Rank, class D>
HWY_INLINE void lift_lanes(D d, const LiftRow& row, const T* values, size_t stride, size_t at) {
  using V = hn::Vec<D>;
  const V unit = hn::Set(d, 1 / row.cutoff);
  const V centre = hn::Mul(load(d, as<T>(row.centre) + at), unit);
  V start[Rank];
  V right[Rank];
  V normal[Rank][Rank];
#pragma GCC unroll 3
  for (int k = 0; k < Rank; ++k) {
    start[k] = right[k] = hn::Zero(d);
    for (int j = 0; j < row.last_rank; ++j) {
      start[k] = hn::MulAdd(load(d, as<BasisValue<T>>(row.last_basis[j]) + at),
                            hn::Set(d, row.start[k][j] / (kBasisScale<T> * row.cutoff)), start[k]);
    }
#pragma GCC unroll 3
    for (int l = 0; l < Rank; ++l) normal[k][l] = hn::Set(d, k == l ? row.ridge : 0);
  }
  const uint8_t* const* hidden = row.hidden.empty() ? nullptr : row.hidden.data();
  for (const Coefficients& factor : row.factors) {
    V residual = hn::MulSub(load(d, values), unit, centre);
    values += stride;
#pragma GCC unroll 3
    for (int k = 0; k < Rank; ++k) residual = hn::NegMulAdd(start[k], hn::Set(d, factor[k]), residual);
    const V inside = hn::Max(hn::NegMulAdd(residual, residual, hn::Set(d, 1)), hn::Zero(d));
    V weight = hn::MulAdd(inside, inside, hn::Set(d, row.least_weight));
    if (hidden != nullptr) weight = hn::IfThenElseZero(hn::Eq(load(d, *hidden++ + at), hn::Zero(d)), weight);
#pragma GCC unroll 3
    for (int k = 0; k < Rank; ++k) {
      const V weighted = hn::Mul(weight, hn::Set(d, factor[k]));
      right[k] = hn::MulAdd(weighted, residual, right[k]);
#pragma GCC unroll 3
      for (int l = k; l < Rank; ++l) normal[k][l] = hn::MulAdd(weighted, hn::Set(d, factor[l]), normal[k][l]);
    }
  }
  solve_in_place<Rank>(normal, right);
  for (int k = 0; k < Rank; ++k) {
    store(d, hn::Mul(hn::Add(start[k], right[k]), hn::Set(d, kBasisScale<T> * row.cutoff)),
          static_cast<BasisValue<T>*>(row.basis[k]) + at);
  }
}

// Samples are copied side by side first: read in place, dozens of frames fight over the same cache sets.
template <class T, int Rank>
void lift_at_rank(const LiftRow& row, size_t count) {
  constexpr size_t kTile = 960 / sizeof(T);
  std::vector<T> tile(kTile * row.samples.size());
  for (size_t first = 0; first < count; first += kTile) {
    const size_t length = std::min(kTile, count - first);
    for (size_t j = 0; j < row.samples.size(); ++j) {
      std::memcpy(&tile[j * kTile], as<T>(row.samples[j]) + first, length * sizeof(T));
    }
    for_each_vector<float>(length,
                           [&](auto d, size_t i) HWY_ATTR { lift_lanes<T, Rank>(d, row, &tile[i], kTile, first + i); });
  }
}

template <class T>
void lift(const LiftRow& row, size_t count) {
  constexpr std::array kByRank{lift_at_rank<T, 1>, lift_at_rank<T, 2>, lift_at_rank<T, 3>};
  kByRank[row.rank - 1](row, count);
}

template <class T>
void residual(const void* frame, const void* background, const void* opaque, int peak, size_t count, void* out) {
  for_each_vector<T>(count, [=](auto d, size_t i) HWY_ATTR {
    const auto x = load(d, as<T>(frame) + i);
    const auto b = load(d, as<T>(background) + i);
    const auto raised = hn::SaturatedAdd(hn::Set(d, (peak + 1) / 2), hn::SaturatedSub(x, b));
    const auto value = hn::Min(hn::SaturatedSub(raised, hn::SaturatedSub(b, x)), hn::Set(d, peak));
    store(d, hn::Or(value, load(d, as<T>(opaque) + i)), static_cast<T*>(out) + i);
  });
}

template <class T>
void distance(const void* frame, const void* background, int shift, size_t count, uint8_t* out) {
  for_overlapping_vectors<T>(count, [=](auto d, size_t i) HWY_ATTR {
    const auto gap = apart(load(d, as<T>(frame) + i), load(d, as<T>(background) + i));
    const auto capped = hn::Min(hn::ShiftRightSame(gap, shift), hn::Set(d, 254));
    if constexpr (kIsByte<T>) {
      store(d, capped, out + i);
    } else {
      const hn::RebindToSigned<decltype(d)> as_signed;
      store(as_signed, hn::BitCast(as_signed, capped), out + i);
    }
  });
}

template <class T>
void select(const uint8_t* mask, const void* set, const void* clear, size_t count, void* out) {
  for_each_vector<T>(count, [=](auto d, size_t i) HWY_ATTR {
    const auto is_clear = hn::Eq(load(d, mask + i), hn::Zero(d));
    store(d, hn::IfThenElse(is_clear, load(d, as<T>(clear) + i), load(d, as<T>(set) + i)), static_cast<T*>(out) + i);
  });
}

void gather(std::span<const GatherStep> steps, const uint8_t* picks, const uint8_t* in, uint8_t* out) {
  const hn::Full128<uint8_t> d;
  for (const GatherStep step : steps) {
    auto picked = hn::Zero(d);
    for (size_t block = 0; block < step.loads; ++block, picks += 16) {
      picked = hn::Or(picked, hn::TableLookupBytesOr0(load(d, in + step.source + 16 * block), load(d, picks)));
    }
    store(d, picked, out);
    out += 16;
  }
}

void halve(const uint8_t* in, size_t count, uint8_t* out) {
  const hn::ScalableTag<uint16_t> d;
  const hn::RebindToSigned<decltype(d)> as_signed;
  for (size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto pairs = hn::BitCast(d, load(hn::ScalableTag<uint8_t>{}, in + 2 * i));
    const auto mean = hn::AverageRound(hn::And(pairs, hn::Set(d, 255)), hn::ShiftRight<8>(pairs));
    store(as_signed, hn::BitCast(as_signed, mean), out + i);
  }
}

// Each lane holds two values of half its width. Returns their mean, rounded as halve() does.
template <class D, class V>
HWY_INLINE hn::Vec<D> mean_of_halves(D d, V halves) {
  constexpr int kBits = 4 * sizeof(hn::TFromD<D>);
  const hn::RebindToUnsigned<D> du;
  const auto both = hn::BitCast(du, halves);
  const auto sum = hn::Add(hn::And(both, hn::Set(du, (1 << kBits) - 1)), hn::ShiftRight<kBits>(both));
  return hn::BitCast(d, hn::ShiftRight<1>(hn::Add(sum, hn::Set(du, 1))));
}

// The mean of the bytes within each lane of `d`, as 16-bit lanes.
template <class D, class V>
HWY_INLINE auto mean_of_bytes(D d, V bytes) {
  const auto pairs = mean_of_halves(hn::Repartition<int16_t, D>{}, bytes);
  if constexpr (sizeof(hn::TFromD<D>) == 2) {
    return pairs;
  } else {
    return hn::DemoteTo(hn::Rebind<int16_t, D>{}, mean_of_halves(d, pairs));
  }
}

// (a + b + c + d + 2) / 4 without wider lanes: the mean of the means, less what their rounding added.
template <class D, class V>
HWY_INLINE V mean_of_four(D bytes, V a, V b, V c, V d) {
  const V first = hn::AverageRound(a, b);
  const V second = hn::AverageRound(c, d);
  const V excess = hn::And(hn::Or(hn::Xor(a, b), hn::Xor(c, d)), hn::Xor(first, second));
  return hn::Sub(hn::AverageRound(first, second), hn::And(excess, hn::Set(bytes, 1)));
}

// A lane has a row of one square.
template <class Lane>
void shrink_lanes(const Squares& given, size_t count, int rows) {
  constexpr int kSide = sizeof(Lane);
  // The processor foresees the rest of a row, but not the next one.
  constexpr int kRowsAhead = 4;
  const auto [in, in_stride, side, out, out_stride] = given;
  for (int y = 0; y < rows; ++y) {
    const std::ptrdiff_t ahead = kSide * y + kRowsAhead < kSide * (rows - 1) ? kRowsAhead * in_stride : 0;
    for_overlapping_vectors<Lane>(count, [=, from = in + kSide * y * in_stride, stride = in_stride,
                                          to = out + y * out_stride](auto lanes, size_t i) HWY_ATTR {
      const hn::Repartition<uint8_t, decltype(lanes)> bytes;
      const auto line = [&](int row) HWY_ATTR {
        __builtin_prefetch(from + row * stride + kSide * i + ahead);
        return load(bytes, from + row * stride + kSide * i);
      };
      if constexpr (kSide == 1) {
        store(bytes, line(0), to + i);
      } else {
        const auto above = line(0);
        const auto below = line(1);
        auto mean = hn::AverageRound(above, below);
        if constexpr (kSide == 4) mean = mean_of_four(bytes, above, below, line(2), line(3));
        store(hn::Rebind<int16_t, decltype(lanes)>{}, mean_of_bytes(lanes, mean), to + i);
      }
    });
  }
}

void shrink(const Squares& squares, size_t count, int rows) {
  constexpr std::array kBySide{shrink_lanes<uint8_t>, shrink_lanes<int16_t>, shrink_lanes<std::int32_t>};
  kBySide[squares.side / 2](squares, count, rows);
}

// A lane has a byte for each of the pixels that make one value.
template <class Lane, int Step>
void rgb_lanes_to_yuv(const uint8_t* in, bool blue_first, size_t count, const std::array<uint8_t*, 3>& out) {
  for_overlapping_vectors<Lane>(count, [=](auto lanes, size_t i) HWY_ATTR {
    const hn::Repartition<uint8_t, decltype(lanes)> bytes;
    hn::Vec<decltype(bytes)> first, second, third, filler;
    if constexpr (Step == 3) {
      hn::LoadInterleaved3(bytes, in + i * Step * sizeof(Lane), first, second, third);
    } else {
      hn::LoadInterleaved4(bytes, in + i * Step * sizeof(Lane), first, second, third, filler);
    }
    const hn::Rebind<int16_t, decltype(lanes)> d;
    const auto times = [d](auto value, float factor)
                           HWY_ATTR { return hn::MulFixedPoint15(value, hn::Set(d, fixed15(factor))); };
    const auto red = mean_of_bytes(lanes, blue_first ? third : first);
    const auto green = mean_of_bytes(lanes, second);
    const auto blue = mean_of_bytes(lanes, blue_first ? first : third);
    const auto luma = hn::Add(
        green, hn::Add(times(hn::Sub(red, green), kLumaShares[0]), times(hn::Sub(blue, green), kLumaShares[2])));
    store(d, luma, out[0] + i);
    store(d, hn::Add(times(hn::Sub(blue, luma), 0.564F), hn::Set(d, 128)), out[1] + i);
    store(d, hn::Add(times(hn::Sub(red, luma), 0.713F), hn::Set(d, 128)), out[2] + i);
  });
}

void rgb_to_yuv(const RgbRow& row, size_t count, const std::array<uint8_t*, 3>& out) {
  constexpr std::array kOfPairs{rgb_lanes_to_yuv<int16_t, 3>, rgb_lanes_to_yuv<int16_t, 4>};
  constexpr std::array kOfFours{rgb_lanes_to_yuv<std::int32_t, 3>, rgb_lanes_to_yuv<std::int32_t, 4>};
  (row.run == 2 ? kOfPairs : kOfFours)[row.step - 3](row.first, row.blue_first, count, out);
}

void mark_at_least(const uint8_t* value, const uint8_t* cutoff, size_t count, uint8_t* mask) {
  for_overlapping_vectors<uint8_t>(count, [=](auto d, size_t i) HWY_ATTR {
    const auto reached = hn::Eq(hn::SaturatedSub(load(d, cutoff + i), load(d, value + i)), hn::Zero(d));
    store(d, hn::Or(load(d, mask + i), hn::VecFromMask(d, reached)), mask + i);
  });
}

void ramp(std::span<const float> knots, size_t length, const int16_t* scale, int16_t* out) {
  const hn::ScalableTag<float> d;
  const auto lane = hn::Iota(d, 0.5F);
  for (size_t knot = 0; knot + 1 < knots.size(); ++knot, scale += length, out += length) {
    const auto slope = hn::Set(d, (knots[knot + 1] - knots[knot]) / static_cast<float>(length));
    for (size_t i = 0; i < length; i += hn::Lanes(d)) {
      const auto line = hn::MulAdd(hn::Add(lane, hn::Set(d, static_cast<float>(i))), slope, hn::Set(d, knots[knot]));
      store(d, hn::Mul(line, load(d, scale + i)), out + i);
    }
  }
}

template <class T>
constexpr ElementKernels kElementKernels{average<T>, project<T>, lift<T>, residual<T>, distance<T>, select<T>};

constexpr VideoKernels kVideoKernels{
    kElementKernels<uint8_t>, kElementKernels<uint16_t>, gather, halve, shrink, rgb_to_yuv, mark_at_least, ramp};

}  // namespace

const VideoKernels* video_table() { return &kVideoKernels; }

}  // namespace rpca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rpca::kernels {

HWY_EXPORT(video_table);

const VideoKernels& video() { return *HWY_DYNAMIC_DISPATCH(video_table)(); }

}  // namespace rpca::kernels
#endif
