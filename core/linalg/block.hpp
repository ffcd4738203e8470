#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <vector>

#include "kernels/dense.hpp"

namespace rpca::linalg {

using kernels::Factor;
using kernels::plain;
using kernels::Precision;
using kernels::Rows;
using kernels::transposed;
using kernels::Update;

constexpr std::size_t divide_up(std::size_t value, std::size_t divisor) { return (value + divisor - 1) / divisor; }

/// Long rows get an odd number of cache lines, so that the rows of a strip do not evict each other.
constexpr std::size_t padded(std::size_t length) {
  const std::size_t lines = divide_up(length, kernels::kDensePadding);
  return (lines > 4 ? lines | 1U : lines) * kernels::kDensePadding;
}

template <class T>
struct AlignedAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming): the standard's name
  static constexpr std::align_val_t kCacheLine{64};

  T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), kCacheLine)); }
  void deallocate(T* values, std::size_t /*count*/) { ::operator delete(values, kCacheLine); }
  friend bool operator==(AlignedAllocator /*a*/, AlignedAllocator /*b*/) { return true; }
};

/// A row-major matrix laid out for the kernels. It starts as zeros.
template <class T>
class Block {
 public:
  Block() = default;
  Block(std::size_t rows, std::size_t cols) { reset(rows, cols); }

  /// Gives it a new shape, full of zeros, in the old memory if that is large enough.
  void reset(std::size_t rows, std::size_t cols) {
    rows_ = rows;
    cols_ = cols;
    stride_ = padded(cols);
    values_.reserve(std::max<std::size_t>(rows, 1) * stride_);  // a block without rows is still cut into columns
    values_.assign(rows * stride_, T{0});
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  [[nodiscard]] T& operator()(std::size_t i, std::size_t j) { return values_[i * stride_ + j]; }
  [[nodiscard]] T operator()(std::size_t i, std::size_t j) const { return values_[i * stride_ + j]; }
  [[nodiscard]] T* data() { return values_.data(); }
  [[nodiscard]] const T* data() const { return values_.data(); }
  [[nodiscard]] std::span<T> flat() { return values_; }
  [[nodiscard]] Rows<T> view() { return {data(), rows_, cols_, stride_}; }
  [[nodiscard]] Rows<const T> view() const { return {data(), rows_, cols_, stride_}; }

  /// Sets each value to `value(i, j)`.
  template <class Function>
  void fill(const Function& value) {
    const Rows<T> out = view();
    for (std::size_t i = 0; i < out.rows; ++i) {
      for (std::size_t j = 0; j < out.cols; ++j) out(i, j) = static_cast<T>(value(i, j));
    }
  }

  /// Becomes a copy of `other` in this block's precision.
  template <class U>
  void assign(const Block<U>& other) {
    if (rows_ != other.rows() || cols_ != other.cols()) reset(other.rows(), other.cols());
    std::transform(other.data(), other.data() + values_.size(), data(), [](U value) { return static_cast<T>(value); });
  }

  template <class U>
  void transpose(const Block<U>& other) {
    reset(other.cols(), other.rows());
    fill([&](std::size_t i, std::size_t j) { return other(j, i); });
  }

 private:
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::size_t stride_ = 0;
  std::vector<T, AlignedAllocator<T>> values_;
};

constexpr double identity(std::size_t i, std::size_t j) { return i == j ? 1 : 0; }

}  // namespace rpca::linalg
