#include "linalg/partial_eigen.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>

#include "parallel/tasks.hpp"

namespace rpca::linalg {
namespace {

// Squares below this are treated as zero, which keeps their reciprocals finite.
constexpr double kTiny = 1e-200;

}  // namespace

void PartialEigenSolver::solve(Rows<const double> matrix, double floor, std::size_t at_least, Eigenpairs& found) {
  const std::size_t n = matrix.rows;
  reduce(matrix);
  const std::size_t first = diagonalize(floor, at_least);

  std::vector<std::size_t> order(n - first);
  std::iota(order.begin(), order.end(), first);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return diagonal_[i]; });
  while (order.size() > at_least && diagonal_[order.back()] <= floor) order.pop_back();

  found.values.clear();
  found.vectors.reset(n, order.size());
  for (const std::size_t row : order) {
    found.vectors(row, found.values.size()) = 1;
    found.values.push_back(diagonal_[row]);
  }
  share_out(order.size(), kernels::kDensePadding, 4 * n * n * order.size(),
            [&](std::size_t start, std::size_t count) { play_back(found.vectors.view().columns(start, count)); });
}

// Works from the last row up, so that what remains is always the top left corner and stays aligned.
void PartialEigenSolver::reduce(Rows<const double> matrix) {
  const std::size_t n = matrix.rows;
  if (work_.cols() != n) work_.reset(n + 3, n);
  for (std::size_t i = 0; i < n; ++i) {
    std::copy_n(matrix.row(i), i + 1, &work_(i, 0));
    for (std::size_t j = i - i % kernels::kDensePadding; j < i; ++j) work_(j, i) = matrix(i, j);
  }
  reflectors_.reset(n + 1, n);
  scratch_.reset(2, n);
  diagonal_.resize(n);
  coupling_.assign(n, 0);

  double* w = &scratch_(0, 0);
  double* product = &scratch_(1, 0);
  for (std::size_t row = n; row-- > 0;) {
    // The last reflection reaches this row first. That gives the next one, and one pass then serves both.
    const double* v = &reflectors_(row + 1, 0);
    const double* next = &reflectors_(row, 0);
    for (std::size_t j = 0; j <= row; ++j) work_(row, j) -= v[row] * w[j] + w[row] * v[j];
    diagonal_[row] = work_(row, row);
    if (row == 0) break;
    make_reflector(row);
    kernels::reflect_symmetric(work_.view().slice(0, row).columns(0, row), v, w, next, product);
    const double half = std::transform_reduce(next, next + row, product, 0.0) / 2;
    for (std::size_t j = 0; j < row; ++j) w[j] = product[j] - half * next[j];
    w[row] = 0;
  }
}

// I - v v', with v'v = 2
void PartialEigenSolver::make_reflector(std::size_t row) {
  const double* x = &work_(row, 0);
  const double square = std::transform_reduce(x, x + row, x, 0.0);
  if (square < kTiny) return;
  const double length = std::copysign(std::sqrt(square), x[row - 1]);
  const double scale = 1 / std::sqrt(square + length * x[row - 1]);
  for (std::size_t j = 0; j < row; ++j) reflectors_(row, j) = scale * x[j];
  reflectors_(row, row - 1) += scale * length;
  coupling_[row - 1] = -length;
}

// The reduction leaves the large values near the bottom, which is where they are split off first.
std::size_t PartialEigenSolver::diagonalize(double floor, std::size_t at_least) {
  rotations_.clear();
  sweeps_.clear();
  double norm = 0;
  for (std::size_t i = 0; i < diagonal_.size(); ++i)
    norm = std::max(norm, std::abs(diagonal_[i]) + std::abs(coupling_[i]));
  const double negligible = norm * std::numeric_limits<double>::epsilon();

  std::vector<double> largest(at_least, -std::numeric_limits<double>::infinity());  // a heap, smallest on top
  std::size_t rows = diagonal_.size();
  for (; rows > 0 && !all_below(largest.empty() ? floor : std::min(floor, largest.front()), rows); --rows) {
    // Wilkinson's shift takes two or three sweeps. The limit only keeps a matrix with NaNs from hanging.
    constexpr int kMaxSweeps = 60;
    for (int i = 0; i < kMaxSweeps; ++i) {
      std::size_t first = rows - 1;
      while (first > 0 && std::abs(coupling_[first - 1]) > negligible) --first;
      if (first == rows - 1) break;
      sweep(first, rows - 1);
    }
    largest.push_back(diagonal_[rows - 1]);
    std::ranges::push_heap(largest, std::greater{});
    std::ranges::pop_heap(largest, std::greater{});
    largest.pop_back();
  }
  return rows;
}

void PartialEigenSolver::sweep(std::size_t first, std::size_t last) {
  double* d = diagonal_.data();
  double* e = coupling_.data();
  const double spread = (d[last - 1] - d[last]) / 2;
  const double square = e[last - 1] * e[last - 1];
  const double shift = d[last] - square / (spread + std::copysign(std::sqrt(spread * spread + square), spread));

  sweeps_.push_back({first, rotations_.size(), last - first});
  rotations_.resize(rotations_.size() + last - first);
  kernels::Rotation* rotation = &rotations_[sweeps_.back().first_rotation];
  double x = d[first] - shift;
  double bulge = e[first];
  double upper = d[first];
  double coupling = e[first];
  for (std::size_t k = first; k < last; ++k) {
    if (x * x + bulge * bulge < kTiny) x = std::sqrt(kTiny) / std::numeric_limits<double>::epsilon();
    // Each step waits for the last. It is written so that the next x waits for the division but not for the root.
    const double length_squared = x * x + bulge * bulge;
    const double inverse = 1 / length_squared;
    const double length = std::sqrt(length_squared);
    const kernels::Rotation turn{x * inverse * length, bulge * inverse * length};
    const double q = bulge * (d[k + 1] - upper) + 2 * coupling * x;
    const double moved = bulge * q * inverse;
    if (k > first) e[k - 1] = length;
    d[k] = upper + moved;
    upper = d[k + 1] - moved;
    x = x * q * inverse - coupling;
    bulge = turn.sin * e[k + 1];
    coupling = turn.cos * e[k + 1];
    *rotation++ = turn;
  }
  d[last] = upper;
  e[last - 1] = x;
}

// Sturm's test: all eigenvalues are below the bound if bound I - T has positive pivots.
bool PartialEigenSolver::all_below(double bound, std::size_t rows) const {
  double pivot = bound - diagonal_[rows - 1];
  for (std::size_t i = rows - 1; i-- > 0 && pivot > 0;)
    pivot = bound - diagonal_[i] - coupling_[i] * coupling_[i] / pivot;
  return pivot > 0;
}

void PartialEigenSolver::play_back(Rows<double> vectors) const {
  for (const Sweep& sweep : std::views::reverse(sweeps_)) {
    kernels::rotate_rows(std::span{rotations_}.subspan(sweep.first_rotation, sweep.count),
                         vectors.slice(sweep.first_row, sweep.count + 1));
  }
  for (std::size_t row = 1; row < vectors.rows; ++row) {
    kernels::reflect_rows(reflectors_.view().row(row), vectors.slice(0, row));
  }
}

}  // namespace rpca::linalg
