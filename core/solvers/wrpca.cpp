// Robust PCA for data of any offset and scale: pursuit with a weighted nuclear norm on the standard form.
//
// The l1 norm pulls at the low-rank part alike however far out an outlier is. So far values are brought in to a limit,
// which leaves the answer as it was while that stays well inside, and keeps them from using up the digits of a float.

#include "solvers/wrpca.hpp"

#include <algorithm>
#include <numeric>

#include "linalg/quantile.hpp"
#include "linalg/spectrum.hpp"
#include "solvers/problem.hpp"
#include "solvers/standardiser.hpp"

namespace rpca::solvers {
namespace {

// In spreads.
constexpr double kFirstLimit = 16;
constexpr double kLimitGrowth = 16;
constexpr int kMostRounds = 3;

/// Some of each column's offset, in its spreads, to be put back for the solve.
///
/// Outliers that all lie on one side move a median, and the error in a single column's centre is as cheap to set aside
/// as to fit. Beside an offset that all columns share, it is fitted for next to nothing. That offset has the direction
/// of the true one, so that a row which is a multiple of the others needs no dimension of its own.
template <class T>
std::vector<double> lifts_for(const Standardiser<T>& form) {
  constexpr double kUsual = 2;
  constexpr double kLargest = 6;
  std::vector<double> lifts(form.cols());
  if (form.is_flat()) return lifts;
  std::vector<float> sizes(lifts.size());
  for (std::size_t j = 0; j < lifts.size(); ++j) sizes[j] = static_cast<float>(std::abs(form.offset(j)));
  const double usual = median_of(sizes);
  for (std::size_t j = 0; j < lifts.size(); ++j) {
    lifts[j] = usual < 1 ? kUsual : std::clamp(kUsual * form.offset(j) / usual, -kLargest, kLargest);
  }
  return lifts;
}

template <class T>
class WeightedPursuit {
 public:
  WeightedPursuit(const BasicMatrix<T>& data, const SolverOptions& options)
      : data_{data}, options_{options}, form_{data}, tiling_{form_.rows(), form_.cols()} {}

  Split<T> run() {
    int iterations = 0;
    for (int round = 1;; ++round) {
      pursue();
      iterations += parts_.summary.iterations;
      if (parts_.summary.reason != StopReason::kConverged || round == kMostRounds) break;
      if (give_up_ruined_rows()) continue;
      if (!nears_the_limit()) break;
      limit_ *= kLimitGrowth;
    }
    Split<T> split = restore();
    split.summary.iterations = iterations;
    split.summary.rank = restored_rank();
    return split;
  }

 private:
  /// Sums `term(tile, row in it, row)` over all rows.
  template <class Term>
  double sum_rows(const Term& term) const {
    return tiling_.sum([&](std::size_t, std::size_t t) {
      double sum = 0;
      for (std::size_t k = 0; k < tiling_.rows_in(t); ++k) sum += term(t, k, tiling_.first_row(t) + k);
      return sum;
    });
  }

  [[nodiscard]] bool is_inside(std::size_t i, std::size_t j) const { return std::abs(form_.standard(i, j)) <= limit_; }

  void pursue() {
    parts_ = {};
    Problem problem{options_, tiling_, 1, tiling_.zeros()};
    std::vector<char> has_gaps(problem.x.size());
    problem.norm = std::sqrt(sum_rows([&](std::size_t t, std::size_t k, std::size_t i) {
      double squares = 0;
      for (std::size_t j = 0; j < form_.cols(); ++j) {
        const double standard = form_.standard(i, j);
        const double x = lifts_[j] / form_.size(i) + (std::isnan(standard) ? 0 : std::clamp(standard, -limit_, limit_));
        if (std::isnan(standard)) has_gaps[t] = 1;
        problem.x[t](j, k) = static_cast<float>(x);
        squares += x * x;
      }
      return squares;
    }));
    problem.peak = limit_;
    norm_ = problem.norm;
    if (problem.norm == 0) {
      parts_ = {tiling_.zeros(), tiling_.zeros(), {}, {}};
      return;
    }
    if (std::ranges::count(has_gaps, 1) > 0) problem.weights = weights_of_known_values();
    // The singular value of a column of ones: a component that moves one column by its spread.
    parts_ = run_refits(problem, solve_weighted_pursuit(problem, std::sqrt(static_cast<double>(form_.rows()))));
    sum_rows([&](std::size_t t, std::size_t k, std::size_t i) {
      bool is_lost = true;
      for (std::size_t j = 0; is_lost && j < form_.cols(); ++j) is_lost = !is_inside(i, j);
      // For a row or a column with no usable value, the centres are the best guess.
      for (std::size_t j = 0; j < form_.cols(); ++j) {
        float& low = parts_.low_rank[t](j, k);
        low = is_lost || form_.is_empty(j) ? 0 : low - static_cast<float>(lifts_[j] / form_.size(i));
      }
      return 0;
    });
  }

  /// Lambda's unit follows the number of values that are known.
  [[nodiscard]] Tiles weights_of_known_values() const {
    Tiles weights = tiling_.zeros();
    const double known = sum_rows([&](std::size_t t, std::size_t k, std::size_t i) {
      double count = 0;
      for (std::size_t j = 0; j < form_.cols(); ++j) {
        weights[t](j, k) = std::isnan(form_.standard(i, j)) ? 0 : 1;
        count += weights[t](j, k);
      }
      return count;
    });
    const auto weight =
        static_cast<float>(std::sqrt(static_cast<double>(data_.values().size()) / std::max(known, 1.0)));
    for (Tile& tile : weights) kernels::combine(weight, tile.data(), 0, tile.data(), tile.flat());
    return weights;
  }

  /// A row that is large and yet fits the others badly was ruined.
  bool give_up_ruined_rows() {
    constexpr double kLarge = 8;
    constexpr double kBadFit = 0.1;
    return sum_rows([&](std::size_t t, std::size_t k, std::size_t i) {
             if (form_.size(i) < kLarge) return 0;
             std::vector<float> misfits;
             for (std::size_t j = 0; j < form_.cols(); ++j) {
               if (!std::isnan(form_.standard(i, j))) misfits.push_back(std::abs(parts_.sparse[t](j, k)));
             }
             if (median_of(misfits) < kBadFit) return 0;
             form_.give_up_row(i);
             return 1;
           }) > 0;
  }

  [[nodiscard]] bool nears_the_limit() const {
    return sum_rows([&](std::size_t t, std::size_t k, std::size_t i) {
             for (std::size_t j = 0; j < form_.cols(); ++j) {
               if (std::abs(parts_.low_rank[t](j, k)) > 0.9 * limit_ && std::abs(form_.standard(i, j)) > limit_)
                 return 1;
             }
             return 0;
           }) > 0;
  }

  [[nodiscard]] Split<T> restore() const {
    Split<T> split{{data_.rows(), data_.cols()}, {data_.rows(), data_.cols()}, parts_.summary};
    // Sums are taken in units of the largest value, since its square may overflow.
    const double peak = std::transform_reduce(
        data_.values().begin(), data_.values().end(), std::numeric_limits<double>::min(),
        [](double a, double b) { return std::max(a, b); }, [](double x) { return std::isnan(x) ? 0 : std::abs(x); });
    struct Sums {
      double data = 0;
      double rest = 0;
      double outliers = 0;
    };
    std::vector<Sums> sums(parts_.low_rank.size());
    const double rest = sum_rows([&](std::size_t t, std::size_t k, std::size_t i) {
      Sums row;
      for (std::size_t j = 0; j < form_.cols(); ++j) {
        const double x = form_.value(i, j);
        const double low = form_.restore(i, j, parts_.low_rank[t](j, k));
        split.low_rank.values()[form_.place(i, j)] = static_cast<T>(low);
        if (std::isnan(x)) continue;
        row.data += (x / peak) * (x / peak);
        if (parts_.sparse[t](j, k) != 0 || !is_inside(i, j)) {
          split.sparse.values()[form_.place(i, j)] = static_cast<T>(x - low);
          ++row.outliers;
        } else {
          row.rest += ((x - low) / peak) * ((x - low) / peak);
        }
      }
      sums[t].data += row.data;
      sums[t].outliers += row.outliers;
      return row.rest;
    });
    const auto total = [&](double Sums::* member) {
      return std::accumulate(sums.begin(), sums.end(), 0.0, [&](double sum, const Sums& s) { return sum + s.*member; });
    };
    split.summary.residual = rest > 0 ? std::sqrt(rest / total(&Sums::data)) : 0;
    split.summary.sparsity = total(&Sums::outliers) / static_cast<double>(data_.values().size());
    return split;
  }

  /// With the centres put back, which may add a dimension or take one away. Uses up the low-rank tiles.
  int restored_rank() {
    // Offsets that would drown the rest add the same dimension when they are made smaller.
    constexpr double kLargestOffset = 10;
    double largest = kLargestOffset;
    for (std::size_t j = 0; j < form_.cols(); ++j) largest = std::max(largest, std::abs(form_.offset(j)));
    std::vector<double> offsets(form_.cols());
    for (std::size_t j = 0; j < offsets.size(); ++j) offsets[j] = form_.offset(j) / largest * kLargestOffset;
    const double squares = sum_rows([&](std::size_t t, std::size_t k, std::size_t i) {
      double sum = 0;
      for (std::size_t j = 0; j < offsets.size(); ++j) {
        const double low = parts_.low_rank[t](j, k) += static_cast<float>(offsets[j] / form_.size(i));
        sum += low * low;
      }
      return sum;
    });
    if (squares == 0) return 0;
    linalg::Spectrum spectrum{tiling_};
    spectrum.gather(parts_.low_rank, linalg::Precision::kDouble);
    spectrum.decompose(rank_floor(options_, std::max(norm_, std::sqrt(squares))), 0);
    return static_cast<int>(spectrum.values().size());
  }

  const BasicMatrix<T>& data_;
  const SolverOptions& options_;
  Standardiser<T> form_;
  Tiling tiling_;
  std::vector<double> lifts_ = lifts_for(form_);
  double limit_ = kFirstLimit;
  double norm_ = 0;
  Parts parts_;
};

}  // namespace

template <class T>
Split<T> solve_wrpca(const BasicMatrix<T>& data, const SolverOptions& options) {
  return WeightedPursuit<T>{data, options}.run();
}

template Split<float> solve_wrpca(const Matrix&, const SolverOptions&);
template Split<double> solve_wrpca(const BasicMatrix<double>&, const SolverOptions&);

}  // namespace rpca::solvers
