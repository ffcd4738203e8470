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
HWY_INLINE V between(D /*d*/, const V (&taps)[2], V part) {
  return hn::MulAdd(hn::Sub(taps[1], taps[0]), part, taps[0]);
}

template <class D, class V>
HWY_INLINE V between(D d, const V (&taps)[4], V part) {
  // Hermite's form, with each middle tap's slope taken from its neighbours.
  const V sharpness = hn::Set(d, 0.75F);
  const V rise = hn::Sub(taps[2], taps[1]);
  const V first = hn::MulSub(hn::Sub(taps[2], taps[0]), sharpness, rise);
  const V second = hn::MulSub(hn::Sub(taps[3], taps[1]), sharpness, rise);
  const V bulge = hn::NegMulAdd(hn::Add(first, second), part, first);
  return hn::MulAdd(hn::MulAdd(bulge, hn::Sub(hn::Set(d, 1), part), rise), part, taps[1]);
}

// The whole places between which a vector's lanes lie.
struct Span {
  int least;
  int most;
};

// Each lane's value at its own place, which is `beyond` the least. read(n) gives their values at the whole place n.
template <size_t kTaps, class D, class Read>
HWY_INLINE hn::Vec<D> interpolate(D d, Span span, hn::Vec<D> beyond, const Read& read) {
  constexpr int kBefore = kTaps / 2 - 1;
  const auto one = hn::Set(d, 1);
  hn::Vec<D> taps[kTaps];
#pragma GCC unroll 4
  for (size_t k = 0; k < kTaps; ++k) taps[k] = read(span.least + static_cast<int>(k) - kBefore);
  for (int next = span.least + 1; next <= span.most; ++next) {
    const auto further = hn::Ge(beyond, one);
    beyond = hn::IfThenElse(further, hn::Sub(beyond, one), beyond);
#pragma GCC unroll 4
    for (size_t k = 0; k + 1 < kTaps; ++k) taps[k] = hn::IfThenElse(further, taps[k + 1], taps[k]);
    taps[kTaps - 1] = hn::IfThenElse(further, read(next + static_cast<int>(kTaps) - 1 - kBefore), taps[kTaps - 1]);
  }
  return between(d, taps, beyond);
}

// Calls finish(tag, index, span, beyond) for the places that locate(tag, index) gives, which rise or fall along a
// vector. In one loop, every load would wait for a long chain of arithmetic.
template <class Locate, class Finish>
HWY_INLINE void in_two_loops(size_t count, const Locate& locate, const Finish& finish) {
  constexpr size_t kStretch = 256;
  HWY_ALIGN std::array<float, 2 * kStretch> beyond;
  std::array<Span, kStretch> spans;
  for (size_t first = 0, length = 0; first < count; first += length) {
    length = count - first < kStretch + kStretch / 2 ? count - first : kStretch;
    size_t vector = 0;
    for_overlapping_vectors<float>(length, [&](auto d, size_t i) HWY_ATTR {
      const auto place = locate(d, first + i);
      const auto floor = hn::Floor(place);
      const auto other_end = hn::Reverse(d, floor);
      const float least = hn::GetLane(hn::Min(floor, other_end));
      hn::StoreU(hn::Sub(place, hn::Set(d, least)), d, &beyond[vector * hn::Lanes(d)]);
      spans[vector++] = {static_cast<int>(least), static_cast<int>(hn::GetLane(hn::Max(floor, other_end)))};
    });
    vector = 0;
    for_overlapping_vectors<float>(length, [&](auto d, size_t i) HWY_ATTR {
      finish(d, first + i, spans[vector], hn::LoadU(d, &beyond[vector * hn::Lanes(d)]));
      ++vector;
    });
  }
}

template <class D>
HWY_INLINE hn::Vec<D> indices_from(D d, size_t first) {
  return hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<float>(static_cast<int>(first))));
}

template <class T, size_t kTaps>
void down(const Slant& given, size_t count, float* out) {
  const Slant slant = given;
  const auto locate = [=](auto d, size_t i) HWY_ATTR {
    return hn::Clamp(hn::MulAdd(indices_from(d, i), hn::Set(d, slant.slope), hn::Set(d, slant.y)), hn::Zero(d),
                     hn::Set(d, static_cast<float>(slant.height - 1)));
  };
  in_two_loops(count, locate, [=](auto d, size_t i, Span span, auto beyond) HWY_ATTR {
    const auto at = [&](int row) {
      const uint8_t* from = slant.first_column + HWY_MIN(HWY_MAX(row, 0), slant.height - 1) * slant.stride;
      return reinterpret_cast<const T*>(from) + i;
    };
    const auto read = [&](int row) HWY_ATTR { return load(d, at(row)); };
    // The processor does not foresee a slanted line, and the next lines read this row.
    __builtin_prefetch(at(span.most + kTaps));
    store(d, interpolate<kTaps>(d, span, beyond, read), out + i);
  });
}

template <class T, size_t kTaps>
void along(const float* row, const Walk& given, size_t count, void* out) {
  const Walk walk = given;
  const auto locate = [=](auto d, size_t i) HWY_ATTR {
    const auto index = indices_from(d, i);
    const auto x = hn::Div(hn::MulAdd(index, hn::Set(d, walk.x_step), hn::Set(d, walk.x)),
                           hn::MulAdd(index, hn::Set(d, walk.w_step), hn::Set(d, walk.w)));
    return hn::Sub(x, hn::Iota(d, 0));
  };
  in_two_loops(count, locate, [=](auto d, size_t i, Span span, auto beyond) HWY_ATTR {
    const auto value = interpolate<kTaps>(d, span, beyond, [&](int first) HWY_ATTR { return load(d, row + first); });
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
