#include "kernels/mask.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/mask.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rpca::kernels::HWY_NAMESPACE {
namespace {

using std::size_t;
using std::uint64_t;
using std::uint8_t;

void pack(const uint8_t* bytes, uint8_t least, size_t count, uint64_t* bits) {
  const hn::CappedTag<uint8_t, 64> d;
  for (size_t word = 0; 64 * word < count; ++word) {
    uint64_t packed = 0;
    for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
      uint64_t part = 0;
      hn::StoreMaskBits(d, hn::Eq(hn::SaturatedSub(hn::Set(d, least), load(d, bytes + 64 * word + i)), hn::Zero(d)),
                        reinterpret_cast<uint8_t*>(&part));
      packed |= part << i;
    }
    bits[word] = packed & ~uint64_t{0} >> (64 - HWY_MIN(count - 64 * word, 64));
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

// Adds up the nine bits of each square with adders made of logic.
void vote(const uint64_t* in, size_t stride, size_t words, uint64_t* out) {
  for_overlapping_vectors<uint64_t>(words, [=](auto d, size_t i) HWY_ATTR {
    using V = hn::Vec<decltype(d)>;
    const auto add = [](V a, V b, V c, V& carry) HWY_ATTR {
      carry = hn::Or(hn::And(a, b), hn::And(c, hn::Or(a, b)));
      return hn::Xor(hn::Xor(a, b), c);
    };
    const auto add_across = [&](const uint64_t* at, V& carry) HWY_ATTR {
      const V here = load(d, at);
      return add(hn::Or(hn::ShiftLeft<1>(here), hn::ShiftRight<63>(load(d, at - 1))), here,
                 hn::Or(hn::ShiftRight<1>(here), hn::ShiftLeft<63>(load(d, at + 1))), carry);
    };
    V twos[3];
    V two;
    V four;
    const V one = add(add_across(in + i - stride, twos[0]), add_across(in + i, twos[1]),
                      add_across(in + i + stride, twos[2]), two);
    const V other_two = add(twos[0], twos[1], twos[2], four);
    store(d, hn::Or(hn::And(four, hn::Or3(one, two, other_two)), hn::And(one, hn::And(two, other_two))), out + i);
  });
}

constexpr MaskKernels kMaskKernels{pack, unpack, widen, thicken, vote};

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
