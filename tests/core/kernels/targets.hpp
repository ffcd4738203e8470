#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <vector>

namespace rpca::test {

/// Shorter than any vector, one short of and past whole vectors, and longer than a tile.
inline constexpr std::array<int, 6> kLengths{1, 3, 31, 64, 131, 1001};

/// Runs a test once for each instruction set that this CPU has.
class OnEveryTarget : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  template <class T>
  std::vector<T> random_row(int count, int least, int greatest) {
    std::uniform_int_distribution<int> uniform{least, greatest};
    std::vector<T> row(count);
    std::ranges::generate(row, [&] { return static_cast<T>(uniform(random)); });
    return row;
  }

  std::mt19937 random{1};
};

inline const auto kEveryTarget = testing::ValuesIn(hwy::SupportedAndGeneratedTargets());
inline std::string target_name(const testing::TestParamInfo<std::int64_t>& target) {
  return hwy::TargetName(target.param);
}

/// The largest difference between the values of a kernel and those of its plain twin.
template <class Row, class Twin>
double worst_error(const Row& row, int first, int end, const Twin& twin) {
  double worst = 0;
  for (int i = first; i < end; ++i) worst = std::max(worst, std::abs(static_cast<double>(row[i]) - twin(i)));
  return worst;
}

}  // namespace rpca::test
