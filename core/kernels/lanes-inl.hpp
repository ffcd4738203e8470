// What the row kernels share. Compiled once for each instruction set, hence Highway's toggling include guard.
#if defined(RPCA_KERNELS_LANES_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef RPCA_KERNELS_LANES_INL_HPP
#undef RPCA_KERNELS_LANES_INL_HPP
#else
#define RPCA_KERNELS_LANES_INL_HPP
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace rpca::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Calls step(tag, index) on whole vectors, then on single lanes, so that no row needs padding.
template <class Lane, class Step>
HWY_INLINE void for_each_vector(std::size_t count, const Step& step) {
  const hn::ScalableTag<Lane> d;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) step(d, i);
  for (; i < count; ++i) step(hn::CappedTag<Lane, 1>{}, i);
}

/// The same for a step that may be repeated: the last vector overlaps the one before, which is quicker on short rows.
template <class Lane, class Step>
HWY_INLINE void for_overlapping_vectors(std::size_t count, const Step& step) {
  const auto cover = [&](auto d) HWY_ATTR {
    if (count < hn::Lanes(d)) return false;
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) step(d, HWY_MIN(i, count - hn::Lanes(d)));
    return true;
  };
  static_cast<void>(cover(hn::ScalableTag<Lane>{}) || cover(hn::CappedTag<Lane, 16 / sizeof(Lane)>{}) ||
                    cover(hn::CappedTag<Lane, 1>{}));
}

/// Loads elements into lanes that are as wide or wider.
template <class D, class T>
HWY_INLINE hn::Vec<D> load(D d, const T* from) {
  if constexpr (std::is_same_v<hn::TFromD<D>, T>) {
    return hn::LoadU(d, from);
  } else if constexpr (std::is_same_v<hn::TFromD<D>, float>) {
    return hn::ConvertTo(d, load(hn::Rebind<std::int32_t, D>{}, from));
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<T, D>{}, from));
  }
}

/// Stores lanes as elements that are as wide or narrower, rounded and saturated.
template <class D, class T>
HWY_INLINE void store(D d, hn::Vec<D> value, T* to) {
  if constexpr (std::is_same_v<hn::TFromD<D>, T>) {
    hn::StoreU(value, d, to);
  } else if constexpr (std::is_same_v<hn::TFromD<D>, float>) {
    store(hn::Rebind<std::int32_t, D>{}, hn::NearestInt(value), to);
  } else {
    const hn::Rebind<T, D> narrow;
    hn::StoreU(hn::DemoteTo(narrow, value), narrow, to);
  }
}

/// A factor for MulFixedPoint15.
HWY_INLINE std::int16_t fixed15(float value) {
  return static_cast<std::int16_t>(HWY_MIN(HWY_MAX(value * 32768.0F, -32767.0F), 32767.0F));
}

/// |a - b| of unsigned lanes
template <class V>
HWY_INLINE V apart(V a, V b) {
  return hn::Or(hn::SaturatedSub(a, b), hn::SaturatedSub(b, a));
}

}  // namespace rpca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
