#include "kernels/warp.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/warp.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rpca::kernels::HWY_NAMESPACE {
namespace {

using std::int32_t;
using std::size_t;
using std::uint16_t;
using std::uint8_t;

// The weights of the taps around a place that lies `part` of the way from one element to the next.
template <int kTaps, class D>
HWY_INLINE std::array<hn::Vec<D>, kTaps> weights(D d, hn::Vec<D> part) {
  const auto one = hn::Set(d, 1);
  const auto rest = hn::Sub(one, part);
  if constexpr (kTaps == 2) {
    return {rest, part};
  } else {
    constexpr float kA = -0.75F;
    const auto both = hn::Mul(hn::Mul(part, rest), hn::Set(d, kA));
    const auto near = [&](auto t) HWY_ATTR {
      return hn::MulAdd(hn::MulSub(t, hn::Set(d, kA + 2), hn::Set(d, kA + 3)), hn::Mul(t, t), one);
    };
    return {hn::Mul(both, rest), near(part), near(rest), hn::Mul(both, part)};
  }
}

// One gather of 32 bits brings all the taps of a row of bytes, or two of a row of words.
template <class T, int kTaps>
void warp_row(const WarpRow& given, size_t count, void* out) {
  const WarpRow row = given;
  constexpr int kBits = 8 * sizeof(T);
  constexpr int kInGather = 32 / kBits;
  constexpr int kBefore = kTaps / 2 - 1;
  const T* first_tap = static_cast<const T*>(row.source) + (kWarpMargin - kBefore) * (row.stride + 1);
  for_overlapping_vectors<float>(count, [&](auto d, size_t i) HWY_ATTR {
    const hn::RebindToSigned<decltype(d)> ints;
    const auto index = hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<float>(i)));
    const auto along = [&](int axis) HWY_ATTR {
      return hn::MulAdd(index, hn::Set(d, row.step[axis]), hn::Set(d, row.start[axis]));
    };
    constexpr float kHorizon = 1e-3F;
    const auto scale = hn::Div(hn::Set(d, 1), hn::Max(along(2), hn::Set(d, kHorizon)));
    const auto place = [&](int axis, int length) HWY_ATTR {
      return hn::Clamp(hn::Mul(along(axis), scale), hn::Zero(d), hn::Set(d, static_cast<float>(length - 1)));
    };
    const auto x = place(0, row.width);
    const auto y = place(1, row.height);
    const auto column = hn::ConvertTo(ints, x);
    const auto line = hn::ConvertTo(ints, y);
    const auto across = weights<kTaps>(d, hn::Sub(x, hn::ConvertTo(d, column)));
    const auto down = weights<kTaps>(d, hn::Sub(y, hn::ConvertTo(d, line)));
    const auto offset = hn::ShiftLeft<sizeof(T) - 1>(hn::Add(hn::Mul(line, hn::Set(ints, row.stride)), column));

    auto sum = hn::Zero(d);
#pragma GCC unroll 4
    for (int j = 0; j < kTaps; ++j) {
      auto row_sum = hn::Zero(d);
      auto taps = hn::Zero(ints);
#pragma GCC unroll 4
      for (int k = 0; k < kTaps; ++k) {
        const auto* from = reinterpret_cast<const int32_t*>(first_tap + j * row.stride + k);
        taps = k % kInGather == 0 ? hn::GatherOffset(ints, from, offset) : hn::ShiftRight<kBits>(taps);
        row_sum = hn::MulAdd(hn::ConvertTo(d, hn::And(taps, hn::Set(ints, (1 << kBits) - 1))), across[k], row_sum);
      }
      sum = hn::MulAdd(row_sum, down[j], sum);
    }
    store(d, hn::Min(sum, hn::Set(d, row.peak)), static_cast<T*>(out) + i);
  });
}

constexpr WarpKernels kWarpKernels{{warp_row<uint8_t, 2>, warp_row<uint16_t, 2>},
                                   {warp_row<uint8_t, 4>, warp_row<uint16_t, 4>}};

}  // namespace

const WarpKernels* warp_table() { return &kWarpKernels; }

}  // namespace rpca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rpca::kernels {

HWY_EXPORT(warp_table);

const WarpKernels& warp() { return *HWY_DYNAMIC_DISPATCH(warp_table)(); }

}  // namespace rpca::kernels
#endif
