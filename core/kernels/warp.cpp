#include "kernels/warp.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/warp.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rpca::kernels::HWY_NAMESPACE {
namespace {

using std::size_t;
using std::uint16_t;
using std::uint8_t;

// The value at `part` of the way between the two middle taps.
template <class D, class V>
HWY_INLINE V between(D /*d*/, const std::array<V, 2>& taps, V part) {
  return hn::MulAdd(hn::Sub(taps[1], taps[0]), part, taps[0]);
}

template <class D, class V>
HWY_INLINE V between(D d, const std::array<V, 4>& taps, V part) {
  // Hermite's form, with each middle tap's slope taken from its neighbours.
  const V sharpness = hn::Set(d, 0.75F);
  const V rise = hn::Sub(taps[2], taps[1]);
  const V first = hn::MulSub(hn::Sub(taps[2], taps[0]), sharpness, rise);
  const V second = hn::MulSub(hn::Sub(taps[3], taps[1]), sharpness, rise);
  const V bulge = hn::NegMulAdd(hn::Add(first, second), part, first);
  return hn::MulAdd(hn::MulAdd(bulge, hn::Sub(hn::Set(d, 1), part), rise), part, taps[1]);
}

// Each lane's value at its own `place`, which rises or falls from the first lane to the last. read(n) gives the lanes'
// values at the whole place n.
template <size_t kTaps, class D, class Read>
HWY_INLINE hn::Vec<D> interpolate(D d, hn::Vec<D> place, const Read& read) {
  constexpr int kBefore = kTaps / 2 - 1;
  const auto floor = hn::Floor(place);
  HWY_ALIGN std::array<float, hn::MaxLanes(D{})> floors;
  hn::StoreU(floor, d, floors.data());
  const auto least = static_cast<int>(HWY_MIN(floors[0], floors[hn::Lanes(d) - 1]));
  const auto most = static_cast<int>(HWY_MAX(floors[0], floors[hn::Lanes(d) - 1]));

  std::array<hn::Vec<D>, kTaps> taps;
#pragma GCC unroll 4
  for (size_t k = 0; k < kTaps; ++k) taps[k] = read(least + static_cast<int>(k) - kBefore);
  auto start = hn::Set(d, static_cast<float>(least));
  for (int next = least + 1; next <= most; ++next) {
    const auto further = hn::Ge(place, hn::Set(d, static_cast<float>(next)));
    start = hn::IfThenElse(further, hn::Set(d, static_cast<float>(next)), start);
#pragma GCC unroll 4
    for (size_t k = 0; k + 1 < kTaps; ++k) taps[k] = hn::IfThenElse(further, taps[k + 1], taps[k]);
    taps[kTaps - 1] = hn::IfThenElse(further, read(next + static_cast<int>(kTaps) - 1 - kBefore), taps[kTaps - 1]);
  }
  return between(d, taps, hn::Sub(place, start));
}

template <class T, size_t kTaps>
void down(const Slant& given, size_t count, float* out) {
  const Slant slant = given;
  for_overlapping_vectors<float>(count, [&](auto d, size_t i) HWY_ATTR {
    const auto column = hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<float>(i)));
    const auto y = hn::Clamp(hn::MulAdd(column, hn::Set(d, slant.slope), hn::Set(d, slant.y)), hn::Zero(d),
                             hn::Set(d, static_cast<float>(slant.height - 1)));
    const auto read = [&](int row) HWY_ATTR {
      const uint8_t* from = slant.first_column + HWY_MIN(HWY_MAX(row, 0), slant.height - 1) * slant.stride;
      return load(d, reinterpret_cast<const T*>(from) + i);
    };
    store(d, interpolate<kTaps>(d, y, read), out + i);
  });
}

template <class T, size_t kTaps>
void along(const float* row, const Walk& given, size_t count, void* out) {
  const Walk walk = given;
  for_overlapping_vectors<float>(count, [&](auto d, size_t i) HWY_ATTR {
    const auto index = hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<float>(i)));
    const auto x = hn::Div(hn::MulAdd(index, hn::Set(d, walk.x_step), hn::Set(d, walk.x)),
                           hn::MulAdd(index, hn::Set(d, walk.w_step), hn::Set(d, walk.w)));
    const auto value =
        interpolate<kTaps>(d, hn::Sub(x, hn::Iota(d, 0)), [&](int first) HWY_ATTR { return load(d, row + first); });
    store(d, hn::Min(value, hn::Set(d, walk.peak)), static_cast<T*>(out) + i);
  });
}

template <class T, size_t kTaps>
constexpr WarpKernels::Passes kPasses{down<T, kTaps>, along<T, kTaps>};

constexpr WarpKernels kWarpKernels{{kPasses<uint8_t, 2>, kPasses<uint16_t, 2>},
                                   {kPasses<uint8_t, 4>, kPasses<uint16_t, 4>}};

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
