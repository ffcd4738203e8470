#include "linalg/products.hpp"

#include <cmath>
#include <limits>

#include "parallel/tasks.hpp"

namespace rpca::linalg {
namespace {

constexpr std::size_t kRowsPerTask = 48;
constexpr std::size_t kColumnsPerTask = 64;

template <class T>
void multiply_shared(Factor<T> a, Rows<const T> b, Rows<T> c, Update update) {
  share_out(c.rows, kRowsPerTask, c.rows * c.cols * b.rows, [&](std::size_t first, std::size_t count) {
    kernels::multiply(a.from(first, 0), b, c.slice(first, count), update);
  });
}

void add_products(Rows<const float> a, Rows<const float> b, Rows<double> c, std::size_t reach, Precision precision) {
  share_out(a.rows, kRowsPerTask, a.rows * b.rows * a.cols / 2, [&](std::size_t first, std::size_t count) {
    kernels::add_row_products(a.slice(first, count), b, c.slice(first, count), reach + first, precision);
  });
}

template <class T>
void scale_row(Rows<T> row, T factor) {
  kernels::multiply(Factor<T>{&factor, 0, 0}, row, row, Update::kAssign);
}

// The three steps of a Cholesky solve halve their rows recursively, which turns nearly all their work into products.
// With Eigen's LLT in their place, `rpca decompose --method rpcag` takes 2.3 times as long on 600 samples.
// NOLINTBEGIN(misc-no-recursion)

// Leaves U, with U'U = a, in the upper triangle.
template <class T>
void factorize(Rows<T> a, std::size_t first, std::size_t count) {
  const auto right_part = [&](std::size_t row, std::size_t rows, std::size_t diagonal) {
    const std::size_t start = diagonal - diagonal % kernels::kDensePadding;
    return a.slice(row, rows).columns(start, a.cols - start);
  };
  if (count == 1) {
    scale_row(right_part(first, 1, first), 1 / std::sqrt(std::max(a(first, first), std::numeric_limits<T>::min())));
    return;
  }
  const std::size_t half = count / 2;
  const std::size_t middle = first + half;
  factorize(a, first, half);
  multiply_shared<T>(transposed(a).from(middle, first), right_part(first, half, middle),
                     right_part(middle, count - half, middle), Update::kSubtract);
  factorize(a, middle, count - half);
}

// Solves a triangular system. A lower one is walked from the top down, an upper one from the bottom up.
template <class T>
void substitute(Factor<T> triangle, bool lower, Rows<T> b) {
  if (b.rows == 1) {
    scale_row(b, 1 / *triangle.data);
    return;
  }
  const std::size_t half = b.rows / 2;
  const std::size_t early = lower ? 0 : b.rows - half;
  const std::size_t late = lower ? half : 0;
  substitute(triangle.from(early, early), lower, b.slice(early, half));
  kernels::multiply(triangle.from(late, early), b.slice(early, half), b.slice(late, b.rows - half), Update::kSubtract);
  substitute(triangle.from(late, late), lower, b.slice(late, b.rows - half));
}

// NOLINTEND(misc-no-recursion)

}  // namespace

void multiply(Factor<float> a, Rows<const float> b, Rows<float> c, Update update) { multiply_shared(a, b, c, update); }

void add_row_products(Rows<const float> a, Rows<const float> b, Rows<double> c) {
  add_products(a, b, c, b.rows, Precision::kSingle);
}

void add_gram(Rows<const float> a, Rows<double> c, Precision precision) { add_products(a, a, c, 1, precision); }

void mirror(Rows<double> a) {
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::size_t j = 0; j < i; ++j) a(j, i) = a(i, j);
  }
}

template <class T>
void solve_positive(Rows<T> a, Rows<T> b) {
  factorize(a, 0, a.rows);
  share_out(b.cols, kColumnsPerTask, a.rows * a.rows * b.cols, [&](std::size_t first, std::size_t count) {
    substitute(transposed(a), true, b.columns(first, count));
    substitute(plain(a), false, b.columns(first, count));
  });
}

template void solve_positive(Rows<float> a, Rows<float> b);
template void solve_positive(Rows<double> a, Rows<double> b);

}  // namespace rpca::linalg
