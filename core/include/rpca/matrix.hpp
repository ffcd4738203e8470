#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace rpca {

/// Values in row-major order. Data matrices have one sample (frame, band, face) in each column.
template <class T>
class BasicMatrix {
 public:
  BasicMatrix() = default;
  BasicMatrix(std::size_t rows, std::size_t cols) : rows_{rows}, cols_{cols}, values_(rows * cols) {}

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  [[nodiscard]] T& operator()(std::size_t row, std::size_t col) { return values_[row * cols_ + col]; }
  [[nodiscard]] T operator()(std::size_t row, std::size_t col) const { return values_[row * cols_ + col]; }
  [[nodiscard]] std::span<T> values() { return values_; }
  [[nodiscard]] std::span<const T> values() const { return values_; }

 private:
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::vector<T> values_;
};

using Matrix = BasicMatrix<float>;

}  // namespace rpca
