#include <algorithm>

#include "kernels/dense.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dense_eigen.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rpca::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array drops the attributes of vector types

void reflect_both_sides(Rows<double> a, const double* v, const double* w, const double* next, double* product) {
  const hn::ScalableTag<double> d;
  constexpr std::size_t kRows = 4;
  for (std::size_t j = 0; j < a.cols; j += hn::Lanes(d)) hn::StoreU(hn::Zero(d), d, product + j);
  for (std::size_t i = 0; i < a.rows; i += kRows) {
    hn::Vec<decltype(d)> v_down[kRows];
    hn::Vec<decltype(d)> w_down[kRows];
    hn::Vec<decltype(d)> next_down[kRows];
    hn::Vec<decltype(d)> dots[kRows];
#pragma GCC unroll 4
    for (std::size_t r = 0; r < kRows; ++r) {
      v_down[r] = hn::Set(d, v[i + r]);
      w_down[r] = hn::Set(d, w[i + r]);
      next_down[r] = hn::Set(d, next[i + r]);
      dots[r] = hn::Zero(d);
    }
    // Left of the diagonal block, each value also stands for its mirror image.
    const auto update = [&](std::size_t j, auto mirrored) HWY_ATTR {
      const auto v_across = hn::LoadU(d, v + j);
      const auto w_across = hn::LoadU(d, w + j);
      auto sum = hn::LoadU(d, product + j);
#pragma GCC unroll 4
      for (std::size_t r = 0; r < kRows; ++r) {
        double* place = a.row(i + r) + j;
        const auto value = hn::NegMulAdd(v_down[r], w_across, hn::NegMulAdd(w_down[r], v_across, hn::LoadU(d, place)));
        hn::StoreU(value, d, place);
        sum = hn::MulAdd(next_down[r], value, sum);
        if constexpr (mirrored) dots[r] = hn::MulAdd(hn::LoadU(d, next + j), value, dots[r]);
      }
      hn::StoreU(sum, d, product + j);
    };
    const std::size_t block = i - i % kDensePadding;
    const std::size_t end = std::min(a.cols, block + kDensePadding);
    for (std::size_t j = block; j < end; j += hn::Lanes(d)) update(j, std::false_type{});
    if (block == 0) continue;
    for (std::size_t j = 0; j < block; j += hn::Lanes(d)) update(j, std::true_type{});
#pragma GCC unroll 4
    for (std::size_t r = 0; r < kRows; ++r) product[i + r] += hn::GetLane(hn::SumOfLanes(d, dots[r]));
  }
}

// Each row waits for the one before it, so four vectors go side by side to hide the latency.
constexpr std::size_t kAbreast = 4;
using Strip = hn::CappedTag<double, kDensePadding / kAbreast>;

void rotate(std::span<const Rotation> rotations, Rows<double> z) {
  const Strip d;
  const std::size_t lanes = hn::Lanes(d);
  for (std::size_t j = 0; j < z.cols; j += kAbreast * lanes) {
    hn::Vec<Strip> lower[kAbreast];
#pragma GCC unroll 4
    for (std::size_t k = 0; k < kAbreast; ++k) lower[k] = hn::LoadU(d, z.row(rotations.size()) + j + k * lanes);
    for (std::size_t i = rotations.size(); i-- > 0;) {
      const auto cos = hn::Set(d, rotations[i].cos);
      const auto sin = hn::Set(d, rotations[i].sin);
#pragma GCC unroll 4
      for (std::size_t k = 0; k < kAbreast; ++k) {
        const auto upper = hn::LoadU(d, z.row(i) + j + k * lanes);
        hn::StoreU(hn::MulAdd(cos, lower[k], hn::Mul(sin, upper)), d, z.row(i + 1) + j + k * lanes);
        lower[k] = hn::NegMulAdd(sin, lower[k], hn::Mul(cos, upper));
      }
    }
#pragma GCC unroll 4
    for (std::size_t k = 0; k < kAbreast; ++k) hn::StoreU(lower[k], d, z.row(0) + j + k * lanes);
  }
}

void reflect(const double* v, Rows<double> z) {
  const Strip d;
  const std::size_t lanes = hn::Lanes(d);
  for (std::size_t j = 0; j < z.cols; j += kAbreast * lanes) {
    hn::Vec<Strip> along[kAbreast] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
    for (std::size_t i = 0; i < z.rows; ++i) {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < kAbreast; ++k) {
        along[k] = hn::MulAdd(hn::Set(d, v[i]), hn::LoadU(d, z.row(i) + j + k * lanes), along[k]);
      }
    }
    for (std::size_t i = 0; i < z.rows; ++i) {
      const auto weight = hn::Set(d, v[i]);
#pragma GCC unroll 4
      for (std::size_t k = 0; k < kAbreast; ++k) {
        double* place = z.row(i) + j + k * lanes;
        hn::StoreU(hn::NegMulAdd(weight, along[k], hn::LoadU(d, place)), d, place);
      }
    }
  }
}

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace
}  // namespace rpca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rpca::kernels {

HWY_EXPORT(reflect_both_sides);
HWY_EXPORT(rotate);
HWY_EXPORT(reflect);

void reflect_symmetric(Rows<double> a, const double* v, const double* w, const double* next, double* product) {
  HWY_DYNAMIC_DISPATCH(reflect_both_sides)(a, v, w, next, product);
}

void rotate_rows(std::span<const Rotation> rotations, Rows<double> z) { HWY_DYNAMIC_DISPATCH(rotate)(rotations, z); }

void reflect_rows(const double* v, Rows<double> z) { HWY_DYNAMIC_DISPATCH(reflect)(v, z); }

}  // namespace rpca::kernels
#endif
