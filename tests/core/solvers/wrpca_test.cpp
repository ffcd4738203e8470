// Tables as laboratories have them, under the method that they get by default.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "problems.hpp"
#include "rpca/array_solver.hpp"
#include "rpca/options.hpp"

namespace rpca::test {
namespace {

using Table = BasicMatrix<double>;
using Change = std::function<double(double value, std::size_t row, std::size_t col)>;

Table changed(Table table, const Change& change) {
  for (std::size_t i = 0; i < table.rows(); ++i) {
    for (std::size_t j = 0; j < table.cols(); ++j) table(i, j) = change(table(i, j), i, j);
  }
  return table;
}

class Wrpca : public testing::Test {
 protected:
  /// Of rank 3, around 25.
  Table temperatures(std::size_t rows = 1000, std::size_t cols = 30) {
    const Matrix low_rank = low_rank_plus_sparse(rows, cols, 3, 0, random()).low_rank;
    return changed({rows, cols}, [&](double, std::size_t i, std::size_t j) { return 25.0 + low_rank(i, j); });
  }

  /// `share` of the values become `outlier(value)`.
  Table spoiled(const Table& table, const std::function<double(double)>& outlier, double share = 0.02) {
    return changed(table, [&](double x, auto, auto) { return uniform(random) < share ? outlier(x) : x; });
  }
  Table spiked(const Table& table) {
    return spoiled(table, [this](double x) { return x + (random() % 2 == 0 ? -1 : 1) * (5 + 10 * uniform(random)); });
  }

  static ArrayDecomposition split(const Table& table, std::size_t axis = 1) {
    SolverOptions options;
    options.method = default_array_method({});
    ArrayDecomposition result =
        solve(NpyArray{"=f8", {table.rows(), table.cols()}, false, std::as_bytes(table.values())}, axis, options);
    EXPECT_EQ(result.summary.reason, StopReason::kConverged);
    return result;
  }

  /// The largest in the low-rank part, in units of `unit`.
  static double error(
      const Table& data, const Table& truth, const Change& unit = [](double x, auto, auto) { return x; }) {
    const Table found = std::get<Table>(split(data).low_rank);
    const auto error_at = [&](double x, auto i, auto j) {
      return std::abs(x - truth(i, j)) / (unit(1, i, j) - unit(0, i, j));
    };
    return std::ranges::max(changed(found, error_at).values());
  }

  std::mt19937 random{1};
  std::uniform_real_distribution<double> uniform;
  const Table clean = temperatures();
};

TEST_F(Wrpca, IsRightForAnyOffsetAndScale) {
  const Table data = spiked(clean);
  const std::vector<Change> units{
      [](double x, auto, auto) { return x; },
      [](double x, auto, auto) { return x - 25; },
      [](double x, auto, auto) { return x + 1e9; },
      [](double x, auto, auto) { return x * 1e-200; },
      [](double x, auto, auto) { return x * 1e200; },
      [](double x, auto, std::size_t j) { return (x + 100.0 * j) * std::pow(10, j % 9 - 4.0); }};
  for (const Change& unit : units)
    EXPECT_LT(error(changed(data, unit), changed(clean, unit), unit), 0.002) << unit(1, 1, 1);
}

TEST_F(Wrpca, IsRightForOutliersOfAnySize) {
  for (const double code : {0.0, -9999.0, 9.97e36, std::numeric_limits<double>::max()}) {
    EXPECT_LT(error(spoiled(clean, [code](double) { return code; }), clean), 0.002) << code;
  }
  EXPECT_LT(error(spoiled(clean, [this](double x) { return x + std::pow(10, 20 * uniform(random) - 1); }), clean),
            0.002);
}

TEST_F(Wrpca, IsRightForTablesOfOtherShapes) {
  for (const auto& [rows, cols] : {std::pair{30, 1000}, {400, 20}, {100, 100}}) {
    const Table truth = temperatures(rows, cols);
    EXPECT_LT(error(spiked(truth), truth), 0.01) << rows << "x" << cols;
  }
}

TEST_F(Wrpca, SetsAsideASensorThatIsStuckForAWhile) {
  for (const double stuck : {32, 60, -9999}) {
    const auto stick = [&](double x, std::size_t i, std::size_t j) {
      return j == 4 && i >= 200 && i < 500 ? stuck : x;
    };
    EXPECT_LT(error(changed(spiked(clean), stick), clean), 0.002) << stuck;
  }
}

TEST_F(Wrpca, KeepsRowsThatAreLargeButSetsAsideThoseThatAreRuined) {
  const Change grow = [](double x, std::size_t i, auto) { return i % 50 == 0 ? 1000 * x : x; };
  EXPECT_LT(error(changed(spiked(clean), grow), changed(clean, grow), grow), 2.5) << "a tenth of their size";
  for (const bool by_code : {true, false}) {
    const auto ruin = [&](double x, std::size_t i, auto) {
      return i % 50 != 0 ? x : by_code ? -9999 : 1e4 * (uniform(random) - 0.5);
    };
    EXPECT_LT(error(changed(clean, ruin), clean), 15) << "no further off than the values of a column are apart";
  }
}

TEST_F(Wrpca, TakesNoiseOutToo) {
  std::normal_distribution<double> noise{0, 0.05};
  const Table data = changed(spiked(clean), [&](double x, auto, auto) { return x + noise(random); });
  const Table found = std::get<Table>(split(data).low_rank);
  double sum = 0;
  for (std::size_t i = 0; i < clean.values().size(); ++i) sum += std::abs(found.values()[i] - clean.values()[i]);
  EXPECT_LT(sum / 30000, 0.025) << "the noise itself is 0.04";
}

TEST_F(Wrpca, FillsInWhatIsMissingAndItsPartsAddUp) {
  const Table data = spoiled(spiked(clean), [](double) { return NAN; }, 0.1);
  EXPECT_LT(error(data, clean), 0.01);
  const ArrayDecomposition result = split(data);
  std::size_t missing = 0;
  for (std::size_t i = 0; i < data.values().size(); ++i) {
    const double sparse = std::get<Table>(result.sparse).values()[i];
    const double rest = data.values()[i] - std::get<Table>(result.low_rank).values()[i];
    missing += std::isnan(rest) ? 1 : 0;
    ASSERT_NEAR(sparse, std::isnan(rest) ? 0 : rest, 1e-3);
  }
  EXPECT_EQ(result.summary.missing, missing);
  EXPECT_EQ(result.summary.rank, 4);
  EXPECT_EQ(caveat(result.summary), "");
}

TEST_F(Wrpca, ARowOrColumnWithNoValueGetsTypicalOnesAndACaveat) {
  const ArrayDecomposition result =
      split(changed(clean, [](double x, std::size_t i, std::size_t j) { return i == 7 || j == 3 ? NAN : x; }));
  EXPECT_NEAR(std::get<Table>(result.low_rank)(7, 0), 25, 0.5);
  EXPECT_NEAR(std::get<Table>(result.low_rank)(100, 3), 25, 0.5);
  EXPECT_TRUE(caveat(result.summary).starts_with("2 of the rows and columns"));
}

TEST_F(Wrpca, LargeWholeNumbersKeepTheirDigits) {
  std::vector<std::int64_t> counts(200);
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = 1'000'000'001 + static_cast<std::int64_t>(i / 10);
  const ArrayDecomposition result =
      solve(NpyArray{"=i8", {20, 10}, false, std::as_bytes(std::span{counts})}, 1, options_for(Method::kWrpca));
  EXPECT_NEAR(std::get<Table>(result.low_rank)(3, 3), 1'000'000'004, 0.01);
}

TEST(MissingValues, AreFilledInByEveryMethod) {
  const Planted scene = video_like(600, 20, 1);
  Matrix holed = scene.data;
  for (std::size_t i = 0; i < holed.values().size(); i += 11) holed.values()[i] = NAN;
  for (const MethodName& method : methods()) {
    const SolverOptions options = options_for(method.method);
    const Decomposition result = solve(holed, options);
    EXPECT_LT(mean_error(result.low_rank, scene.low_rank),
              mean_error(solve(scene.data, options).low_rank, scene.low_rank) + 0.3)
        << method.name;
    EXPECT_EQ(result.sparse.values()[11], 0);
  }
}

}  // namespace
}  // namespace rpca::test
