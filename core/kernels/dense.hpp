#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

// The solvers' SIMD kernels. All of them work on whole vectors, so every row and every span that they are given has
// room for a multiple of kDensePadding values, and holds zeros past its length.
namespace rpca::kernels {

inline constexpr std::size_t kDensePadding = 16;

/// A row-major matrix that someone else owns.
template <class T>
struct Rows {
  T* data = nullptr;
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::size_t stride = 0;

  [[nodiscard]] T* row(std::size_t i) const { return data + i * stride; }
  [[nodiscard]] T& operator()(std::size_t i, std::size_t j) const { return row(i)[j]; }
  [[nodiscard]] Rows slice(std::size_t first, std::size_t count) const { return {row(first), count, cols, stride}; }
  /// `first` is a multiple of kDensePadding.
  [[nodiscard]] Rows columns(std::size_t first, std::size_t count) const { return {data + first, rows, count, stride}; }
  /// With the padding.
  [[nodiscard]] std::span<T> flat() const { return {data, rows * stride}; }
  // NOLINTNEXTLINE(google-explicit-constructor): adding const is as safe here as for a pointer
  operator Rows<const T>() const { return {data, rows, cols, stride}; }
};

/// The left side of a product. It is read one value at a time, so it needs no padding and transposing it is free.
template <class T>
struct Factor {
  const T* data = nullptr;
  std::size_t row_step = 0;
  std::size_t col_step = 0;

  [[nodiscard]] Factor from(std::size_t i, std::size_t j) const {
    return {data + i * row_step + j * col_step, row_step, col_step};
  }
};

template <class T>
Factor<std::remove_const_t<T>> plain(Rows<T> matrix) {
  return {matrix.data, matrix.stride, 1};
}

template <class T>
Factor<std::remove_const_t<T>> transposed(Rows<T> matrix) {
  return {matrix.data, 1, matrix.stride};
}

enum class Update : std::uint8_t { kAssign, kAdd, kSubtract };
enum class Precision : std::uint8_t { kSingle, kDouble };

/// c = a b, c += a b or c -= a b
void multiply(Factor<float> a, Rows<const float> b, Rows<float> c, Update update);
void multiply(Factor<double> a, Rows<const double> b, Rows<double> c, Update update);

/// c += a b'. Row i of c is needed only in its first `reach + i` places; the rest may or may not be updated.
void add_row_products(Rows<const float> a, Rows<const float> b, Rows<double> c, std::size_t reach, Precision precision);

/// a -= v w' + w v', then product = a' next. `a` is symmetric, and has storage for a multiple of four rows.
/// Only its blocks of kDensePadding on and below the diagonal are used and updated.
void reflect_symmetric(Rows<double> a, const double* v, const double* w, const double* next, double* product);

struct Rotation {
  double cos = 1;
  double sin = 0;
};

/// Mixes rows i and i + 1 of `z` by the transpose of rotations[i], last rotation first.
void rotate_rows(std::span<const Rotation> rotations, Rows<double> z);

/// z -= v v' z
void reflect_rows(const double* v, Rows<double> z);

// The element-wise steps take arrays of `out.size()` values. An output may be one of the inputs.
// Multipliers are kept divided by the penalty mu, so they `decay` as it grows. clamp(v) limits v to +-threshold.

/// out = alpha a + beta b. Returns the sum of the squares of out.
double combine(float alpha, const float* a, float beta, const float* b, std::span<float> out);

/// A threshold, times one weight for each value if there are any.
struct Threshold {
  float value = 0;
  const float* weights = nullptr;
};

/// out = v - clamp(v), where v = x - d + u
void sparse_part(const float* x, const float* d, const float* u, Threshold threshold, std::span<float> out);

/// One round of principal component pursuit, where d is the shrunk `target`:
/// u = decay (target - d), target = d + clamp(x - d + u). Returns the squared gap, target - d - u, both
/// before and after. The first alone can be zero long before the end.
double pursuit_step(const float* x, const float* d, float* u, Threshold threshold, float decay,
                    std::span<float> target);

/// What the sparse and the low-rank term would each like d to be, with their multipliers.
struct Wishes {
  float* sparse = nullptr;
  float* low_rank = nullptr;
  float* sparse_multiplier = nullptr;
  float* low_rank_multiplier = nullptr;
};

/// With wishes h1, h2 and multipliers u1, u2, and the shrunk d + u2 in h2:
/// h1 = d + clamp(x - d + u1), h2 -= u2, sum = h1 + h2
void gather_wishes(const float* x, const float* d, const Wishes& wishes, float threshold, std::span<float> sum);

/// u1 = decay (h1 - next), u2 = decay (next - h2), d = next, h2 = d + u2.
/// Returns the squared gaps, h1 - next - u1 and next - h2 - u2 before the step, plus the squared change in d.
double settle_wishes(const float* next, const Wishes& wishes, float decay, std::span<float> d);

/// ARPCA's steps on the error of self-representation, misfit = D - DS, and z = E1 - Y3 / mu:
/// z = misfit - clamp(misfit + decay (misfit - z))
void misfit_step(const float* misfit, float threshold, float decay, std::span<float> z);

}  // namespace rpca::kernels
