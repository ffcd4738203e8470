#pragma once

#include "linalg/block.hpp"

// Products and linear systems. Large ones use all threads, and give the same bytes for any number of them.
namespace rpca::linalg {

/// c = a b, c += a b or c -= a b
void multiply(Factor<float> a, Rows<const float> b, Rows<float> c, Update update = Update::kAssign);

/// c += a b'
void add_row_products(Rows<const float> a, Rows<const float> b, Rows<double> c);

/// c += a a', in the lower triangle.
void add_gram(Rows<const float> a, Rows<double> c, Precision precision);

/// Copies the lower triangle to the upper.
void mirror(Rows<double> a);

/// Replaces b by inverse(a) b, where `a` is symmetric and positive definite. Destroys `a`.
template <class T>
void solve_positive(Rows<T> a, Rows<T> b);

}  // namespace rpca::linalg
