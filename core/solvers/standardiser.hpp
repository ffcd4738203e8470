#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "rpca/matrix.hpp"

namespace rpca::solvers {

/// Takes offsets and units out of a matrix, by medians that outliers do not move:
///
///     value(i, j) = centre[j] + spread[j] * size[i] * standard(i, j)
///
/// That raises the rank by one at most. Here j counts along the shorter side, whichever that is, so the standard form
/// is never wide, and each centre rests on many values.
template <class T>
class Standardiser {
 public:
  /// `data` must outlive it. NaN is a missing value.
  explicit Standardiser(const BasicMatrix<T>& data);

  [[nodiscard]] std::size_t rows() const { return sizes_.size(); }
  [[nodiscard]] std::size_t cols() const { return columns_.size(); }
  /// Where (i, j) of the standard form lies among the data's values.
  [[nodiscard]] std::size_t place(std::size_t i, std::size_t j) const { return i * row_step_ + j * col_step_; }
  [[nodiscard]] double value(std::size_t i, std::size_t j) const { return data_.values()[place(i, j)]; }

  /// NaN for a missing value, and for a code such as -9999 that stands for one.
  [[nodiscard]] double standard(std::size_t i, std::size_t j) const {
    return ruined_[i] != 0 ? kNone : deviation(i, j) / sizes_[i];
  }
  [[nodiscard]] double restore(std::size_t i, std::size_t j, double standard) const {
    return columns_[j].centre + columns_[j].spread * sizes_[i] * standard;
  }
  /// What was taken off column j, in its own spreads.
  [[nodiscard]] double offset(std::size_t j) const { return columns_[j].centre / columns_[j].spread; }

  /// Whether it has no value, so that its centre is only that of the others.
  [[nodiscard]] bool is_empty(std::size_t j) const { return columns_[j].is_empty; }
  /// Whether most values of every column are its centre.
  [[nodiscard]] bool is_flat() const { return is_flat_; }

  /// 1 for most rows, and more for those whose values are mostly far from the centres.
  [[nodiscard]] double size(std::size_t i) const { return sizes_[i]; }
  /// For a row that is large only because it is ruined. All its values count as missing from now on.
  void give_up_row(std::size_t i) {
    sizes_[i] = 1;
    ruined_[i] = 1;
  }

 private:
  static constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

  struct Column {
    double centre = kNone;
    double spread = kNone;
    bool is_empty = true;
    bool is_flat = true;  ///< most of its values are the same, so the spread is that of the others
    std::array<double, 2> codes{kNone, kNone};
    std::array<std::size_t, 2> code_counts{};
  };

  [[nodiscard]] double deviation(std::size_t i, std::size_t j) const {
    const double x = value(i, j);
    const Column& column = columns_[j];
    return x == column.codes[0] || x == column.codes[1] ? kNone : (x - column.centre) / column.spread;
  }
  [[nodiscard]] Column measure_column(std::size_t j) const;
  void compare_columns();
  void measure_rows();

  const BasicMatrix<T>& data_;
  std::size_t row_step_;
  std::size_t col_step_;
  std::vector<Column> columns_;
  std::vector<double> sizes_;
  std::vector<char> ruined_;
  bool is_flat_ = false;
};

}  // namespace rpca::solvers
