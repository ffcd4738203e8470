#include <algorithm>

#include "kernels/dense.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dense_products.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rpca::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array drops the attributes of vector types

// A kRows by kVectors patch of the product, which stays in registers for the whole depth.
template <std::size_t kRows, std::size_t kVectors, class T>
HWY_INLINE void multiply_patch(Factor<T> a, Rows<const T> b, Rows<T> c, Update update) {
  const hn::ScalableTag<T> d;
  const std::size_t lanes = hn::Lanes(d);
  hn::Vec<decltype(d)> sums[kRows * kVectors];
#pragma GCC unroll 12
  for (auto& sum : sums) sum = hn::Zero(d);
  for (std::size_t k = 0; k < b.rows; ++k) {
#pragma GCC unroll 12
    for (std::size_t i = 0; i < kRows * kVectors; ++i) {
      const auto left = hn::Set(d, a.data[i / kVectors * a.row_step + k * a.col_step]);
      sums[i] = hn::MulAdd(left, hn::LoadU(d, b.row(k) + i % kVectors * lanes), sums[i]);
    }
  }
  const auto sign = hn::Set(d, update == Update::kSubtract ? -1 : 1);
#pragma GCC unroll 12
  for (std::size_t i = 0; i < kRows * kVectors; ++i) {
    T* out = c.row(i / kVectors) + i % kVectors * lanes;
    hn::StoreU(update == Update::kAssign ? sums[i] : hn::MulAdd(sign, sums[i], hn::LoadU(d, out)), d, out);
  }
}

// The strip of b stays in the first-level cache while all of a passes by.
template <std::size_t kVectors, class T>
void multiply_strip(Factor<T> a, Rows<const T> b, Rows<T> c, Update update) {
  std::size_t i = 0;
  // Eight rows go faster as four and four than as six and two.
  for (; i + 6 <= c.rows && i + 8 != c.rows; i += 6)
    multiply_patch<6, kVectors>(a.from(i, 0), b, c.slice(i, 6), update);
  for (; i + 4 <= c.rows; i += 4) multiply_patch<4, kVectors>(a.from(i, 0), b, c.slice(i, 4), update);
  for (; i + 2 <= c.rows; i += 2) multiply_patch<2, kVectors>(a.from(i, 0), b, c.slice(i, 2), update);
  if (i < c.rows) multiply_patch<1, kVectors>(a.from(i, 0), b, c.slice(i, 1), update);
}

template <class T>
void multiply_any(Factor<T> a, Rows<const T> b, Rows<T> c, Update update) {
  const std::size_t lanes = hn::Lanes(hn::ScalableTag<T>{});
  std::size_t j = 0;
  for (; j + lanes < c.cols; j += 2 * lanes) {
    multiply_strip<2>(a, b.columns(j, 2 * lanes), c.columns(j, 2 * lanes), update);
  }
  if (j < c.cols) multiply_strip<1>(a, b.columns(j, lanes), c.columns(j, lanes), update);
}

void multiply_floats(Factor<float> a, Rows<const float> b, Rows<float> c, Update update) {
  multiply_any(a, b, c, update);
}

void multiply_doubles(Factor<double> a, Rows<const double> b, Rows<double> c, Update update) {
  multiply_any(a, b, c, update);
}

template <class D>
HWY_INLINE hn::Vec<D> load_as(D d, const float* values) {
  if constexpr (std::is_same_v<hn::TFromD<D>, float>) {
    return hn::LoadU(d, values);
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, D>{}, values));
  }
}

constexpr std::size_t kLeftRows = 4;
constexpr std::size_t kRightRows = 3;

// At an edge the last row is read again in place of the missing ones, and those sums are dropped.
template <class T>
HWY_INLINE void add_patch_products(Rows<const float> a, Rows<const float> b, Rows<double> c) {
  const hn::ScalableTag<T> d;
  hn::Vec<decltype(d)> sums[kLeftRows * kRightRows];
#pragma GCC unroll 12
  for (auto& sum : sums) sum = hn::Zero(d);
  const float* lefts[kLeftRows];
  const float* rights[kRightRows];
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kLeftRows; ++i) lefts[i] = a.row(std::min(i, a.rows - 1));
#pragma GCC unroll 3
  for (std::size_t j = 0; j < kRightRows; ++j) rights[j] = b.row(std::min(j, b.rows - 1));
  for (std::size_t k = 0; k < a.cols; k += hn::Lanes(d)) {
    const hn::Vec<decltype(d)> right[kRightRows] = {load_as(d, rights[0] + k), load_as(d, rights[1] + k),
                                                    load_as(d, rights[2] + k)};
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kLeftRows; ++i) {
      const auto left = load_as(d, lefts[i] + k);
#pragma GCC unroll 3
      for (std::size_t j = 0; j < kRightRows; ++j)
        sums[i * kRightRows + j] = hn::MulAdd(left, right[j], sums[i * kRightRows + j]);
    }
  }
#pragma GCC unroll 12
  for (std::size_t i = 0; i < kLeftRows * kRightRows; ++i) {
    if (i / kRightRows < a.rows && i % kRightRows < b.rows) {
      c(i / kRightRows, i % kRightRows) += hn::GetLane(hn::SumOfLanes(d, sums[i]));
    }
  }
}

// NOLINTEND(modernize-avoid-c-arrays)

template <class T>
void add_products_in(Rows<const float> a, Rows<const float> b, Rows<double> c, std::size_t reach) {
  for (std::size_t i = 0; i < a.rows; i += kLeftRows) {
    const std::size_t height = std::min(kLeftRows, a.rows - i);
    const std::size_t width = std::min(b.rows, reach + i + height - 1);
    for (std::size_t j = 0; j < width; j += kRightRows) {
      add_patch_products<T>(a.slice(i, height), b.slice(j, std::min(kRightRows, width - j)),
                            c.slice(i, height).columns(j, kRightRows));
    }
  }
}

void add_products(Rows<const float> a, Rows<const float> b, Rows<double> c, std::size_t reach, Precision precision) {
  if (precision == Precision::kSingle) {
    add_products_in<float>(a, b, c, reach);
  } else {
    add_products_in<double>(a, b, c, reach);
  }
}

}  // namespace
}  // namespace rpca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rpca::kernels {

HWY_EXPORT(multiply_floats);
HWY_EXPORT(multiply_doubles);
HWY_EXPORT(add_products);

void multiply(Factor<float> a, Rows<const float> b, Rows<float> c, Update update) {
  HWY_DYNAMIC_DISPATCH(multiply_floats)(a, b, c, update);
}

void multiply(Factor<double> a, Rows<const double> b, Rows<double> c, Update update) {
  HWY_DYNAMIC_DISPATCH(multiply_doubles)(a, b, c, update);
}

void add_row_products(Rows<const float> a, Rows<const float> b, Rows<double> c, std::size_t reach,
                      Precision precision) {
  HWY_DYNAMIC_DISPATCH(add_products)(a, b, c, reach, precision);
}

}  // namespace rpca::kernels
#endif
