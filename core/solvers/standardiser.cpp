#include "solvers/standardiser.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "parallel/tasks.hpp"

namespace rpca::solvers {
namespace {

/// The lower of two middle values, so that one wild value of two is not taken for the usual. Reorders them.
template <class T>
std::optional<T> lower_median(std::vector<T>& values) {
  if (values.empty()) return std::nullopt;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// Enough of the values for their medians. Their places have no period that the data could share.
std::vector<double> some_of(const std::vector<double>& values) {
  constexpr std::size_t kEnough = 4096;
  if (values.size() <= kEnough) return values;
  std::vector<double> picked(kEnough);
  constexpr double kGoldenRatio = 0.6180339887498949;
  for (std::size_t i = 0; i < kEnough; ++i) {
    const double share = std::fmod(kGoldenRatio * static_cast<double>(i), 1);
    picked[i] = values[static_cast<std::size_t>(share * static_cast<double>(values.size()))];
  }
  return picked;
}

}  // namespace

template <class T>
Standardiser<T>::Standardiser(const BasicMatrix<T>& data)
    : data_{data},
      row_step_{data.rows() < data.cols() ? 1 : data.cols()},
      col_step_{data.rows() < data.cols() ? data.cols() : 1},
      columns_(std::min(data.rows(), data.cols())),
      sizes_(std::max(data.rows(), data.cols())),
      ruined_(sizes_.size()) {
  share_out(cols(), 1, 16 * rows() * cols(), [this](std::size_t first, std::size_t count) {
    for (std::size_t j = first; j < first + count; ++j) columns_[j] = measure_column(j);
  });
  compare_columns();
  measure_rows();
}

template <class T>
typename Standardiser<T>::Column Standardiser<T>::measure_column(std::size_t j) const {
  std::vector<double> values;
  values.reserve(rows());
  for (std::size_t i = 0; i < rows(); ++i) {
    if (!std::isnan(value(i, j))) values.push_back(value(i, j));
  }
  Column column;
  if (values.empty()) return column;
  column.is_empty = false;
  std::vector<double> some = some_of(values);
  column.centre = lower_median(some).value_or(kNone);
  for (double& x : some) x = std::abs(x - column.centre);
  column.spread = lower_median(some).value_or(kNone);
  column.is_flat = column.spread == 0;
  if (column.is_flat) {
    std::erase(values, column.centre);
    for (double& x : values) x = std::abs(x - column.centre);
    column.spread = lower_median(values).value_or(kNone);
    return column;
  }

  // A code is the least or the greatest value, and lies many times as far out as any other.
  constexpr double kCodeGap = 10;
  const auto [least, greatest] = std::ranges::minmax(values);
  for (std::size_t side = 0; const double extreme : {least, greatest}) {
    const double sign = side == 0 ? -1 : 1;
    double next = 2 * column.spread;
    for (const double x : values) next = x == extreme ? next : std::max(next, sign * (x - column.centre));
    if (sign * (extreme - column.centre) > kCodeGap * next) {
      column.codes.at(side) = extreme;
      column.code_counts.at(side) = std::ranges::count(values, extreme);
    }
    ++side;
  }
  return column;
}

template <class T>
void Standardiser<T>::compare_columns() {
  std::vector<double> centres;
  std::vector<double> spreads;
  std::vector<double> flat_spreads;
  std::map<double, std::size_t> code_counts;
  for (const Column& column : columns_) {
    if (!std::isnan(column.centre)) centres.push_back(column.centre);
    if (!std::isnan(column.spread)) (column.is_flat ? flat_spreads : spreads).push_back(column.spread);
    for (const std::size_t side : {0, 1}) {
      if (column.code_counts.at(side) > 0) code_counts[column.codes.at(side)] += column.code_counts.at(side);
    }
  }
  is_flat_ = spreads.empty();
  const double usual_centre = lower_median(centres).value_or(0);
  const double usual_spread =
      lower_median(is_flat_ ? flat_spreads : spreads).value_or(usual_centre != 0 ? std::abs(usual_centre) : 1);
  for (Column& column : columns_) {
    if (std::isnan(column.centre)) column.centre = usual_centre;
    // All that varies in a flat column may be its outliers.
    if (column.is_flat) column.spread = std::fmin(column.spread, usual_spread);
    // A value that occurs only once is a measurement, right or wrong.
    for (double& code : column.codes) {
      if (!std::isnan(code) && code_counts.at(code) < 2) code = kNone;
    }
  }
}

// A few rows that are much larger than the rest would be cheaper to call outliers than to fit.
template <class T>
void Standardiser<T>::measure_rows() {
  constexpr std::size_t kRowsPerTask = 1024;
  share_out(rows(), kRowsPerTask, 16 * rows() * cols(), [&](std::size_t first, std::size_t count) {
    std::vector<double> large;
    for (std::size_t i = first; i < first + count; ++i) {
      // Only values above 1 are sorted, since a median below that changes nothing.
      large.clear();
      std::size_t known = 0;
      for (std::size_t j = 0; j < cols(); ++j) {
        const double distance = std::abs(deviation(i, j));
        known += std::isnan(distance) ? 0 : 1;
        if (distance > 1) large.push_back(std::min(distance, std::numeric_limits<double>::max()));
      }
      sizes_[i] = 1;
      if (large.size() <= known / 2) continue;
      const auto middle = large.end() - static_cast<std::ptrdiff_t>(known / 2 + 1);
      std::ranges::nth_element(large, middle);
      sizes_[i] = *middle;
    }
  });
}

template class Standardiser<float>;
template class Standardiser<double>;

}  // namespace rpca::solvers
