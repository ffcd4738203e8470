// Each kernel against its plain twin, and the linear algebra that is built on them, on every target that the CPU has.

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "linalg/products.hpp"
#include "linalg/symmetric_eigen.hpp"

namespace rpca::linalg {
namespace {

class Dense : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  template <class T>
  Block<T> random_block(std::size_t rows, std::size_t cols) {
    std::uniform_real_distribution<double> uniform{-1, 1};
    Block<T> block{rows, cols};
    block.fill([&](std::size_t, std::size_t) { return uniform(random_); });
    return block;
  }

  // Long enough for the sums to take several runs.
  Block<float> random_row() { return random_block<float>(1, kLength); }

  template <class T>
  void check_products(double bound);

  static constexpr std::size_t kLength = 4200;

 private:
  std::mt19937 random_{1};
};

INSTANTIATE_TEST_SUITE_P(Targets, Dense, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

// Also checks that the padding is still zero.
template <class T, class Plain>
testing::AssertionResult matches(const Block<T>& found, double bound, const Plain& plain) {
  for (std::size_t i = 0; i < found.rows(); ++i) {
    for (std::size_t j = 0; j < found.view().stride; ++j) {
      const double expected = j < found.cols() ? plain(i, j) : 0;
      if (std::abs(found(i, j) - expected) <= bound) continue;
      return testing::AssertionFailure() << found(i, j) << " is not " << expected << " at " << i << ", " << j << " of "
                                         << found.rows() << "x" << found.cols();
    }
  }
  return testing::AssertionSuccess();
}

template <class Term>
double sum(std::size_t count, const Term& term) {
  double total = 0;
  for (std::size_t k = 0; k < count; ++k) total += term(k);
  return total;
}

double square(double value) { return value * value; }
double clamp(double value, double limit) { return std::clamp(value, -limit, limit); }

template <class T>
void Dense::check_products(double bound) {
  for (const std::size_t rows : {1, 3, 6, 8, 11}) {
    for (const std::size_t cols : {1, 16, 23, 49}) {
      for (const std::size_t depth : {0, 1, 7}) {
        const Block<T> a = random_block<T>(depth, rows);
        const Block<T> b = random_block<T>(depth, cols);
        const Block<T> before = random_block<T>(rows, cols);
        for (const Update update : {Update::kAssign, Update::kAdd, Update::kSubtract}) {
          Block<T> c = before;
          kernels::multiply(transposed(a.view()), b.view(), c.view(), update);
          ASSERT_TRUE(matches(c, bound, [&](std::size_t i, std::size_t j) {
            const double product = sum(depth, [&](std::size_t k) { return a(k, i) * b(k, j); });
            return update == Update::kAssign ? product : before(i, j) + (update == Update::kAdd ? product : -product);
          }));
        }
      }
    }
  }
}

TEST_P(Dense, Multiplies) {
  check_products<float>(1e-5);
  check_products<double>(1e-13);
}

TEST_P(Dense, AddsRowProducts) {
  for (const std::size_t rows : {1, 4, 7, 13}) {
    for (const std::size_t length : {1, 16, 70}) {
      const Block<float> a = random_block<float>(rows, length);
      const Block<float> b = random_block<float>(rows + 1, length);
      const auto dot = [&](const Block<float>& other, std::size_t i, std::size_t j) {
        return sum(length, [&](std::size_t k) { return double{a(i, k)} * other(j, k); });
      };
      const Block<double> before = random_block<double>(rows, rows + 1);
      Block<double> c = before;
      add_row_products(a.view(), b.view(), c.view());
      EXPECT_TRUE(matches(c, 1e-5, [&](std::size_t i, std::size_t j) { return before(i, j) + dot(b, i, j); }));
      c.reset(rows, rows);
      add_gram(a.view(), c.view(), Precision::kDouble);
      mirror(c.view());
      EXPECT_TRUE(matches(c, 1e-13, [&](std::size_t i, std::size_t j) { return dot(a, i, j); }));
    }
  }
}

TEST_P(Dense, ReflectsAndRotates) {
  constexpr std::size_t kSize = 36;
  Block<double> before = random_block<double>(kSize, kSize);
  mirror(before.view());
  const Block<double> vectors = random_block<double>(3, kSize);
  const double* v = vectors.view().row(0);
  const double* w = vectors.view().row(1);
  const double* next = vectors.view().row(2);
  Block<double> a = before;
  Block<double> product = random_block<double>(1, kSize);
  kernels::reflect_symmetric(a.view(), v, w, next, product.data());
  mirror(a.view());
  EXPECT_TRUE(
      matches(a, 1e-13, [&](std::size_t i, std::size_t j) { return before(i, j) - v[i] * w[j] - w[i] * v[j]; }));
  EXPECT_TRUE(matches(product, 1e-13, [&](std::size_t, std::size_t j) {
    return sum(kSize, [&](std::size_t i) { return a(i, j) * next[i]; });
  }));

  a = before;
  kernels::reflect_rows(v, a.view());
  EXPECT_TRUE(matches(a, 1e-13, [&](std::size_t i, std::size_t j) {
    return before(i, j) - v[i] * sum(kSize, [&](std::size_t k) { return v[k] * before(k, j); });
  }));

  std::vector<kernels::Rotation> rotations(kSize - 1);
  Block<double> turned = a = before;
  for (std::size_t i = rotations.size(); i-- > 0;) {
    const auto [cos, sin] = rotations[i] = {std::cos(v[i]), std::sin(v[i])};
    for (std::size_t j = 0; j < kSize; ++j) {
      const double upper = turned(i, j);
      turned(i, j) = cos * upper - sin * turned(i + 1, j);
      turned(i + 1, j) = sin * upper + cos * turned(i + 1, j);
    }
  }
  kernels::rotate_rows(rotations, a.view());
  EXPECT_TRUE(matches(a, 1e-13, turned));
}

TEST_P(Dense, CombinesAndShrinks) {
  const Block<float> x = random_row();
  const Block<float> d = random_row();
  const Block<float> u = random_row();
  Block<float> out = random_row();
  const double squares = kernels::combine(2, x.data(), -3, d.data(), out.flat());
  EXPECT_TRUE(matches(out, 1e-6, [&](std::size_t, std::size_t j) { return 2 * x(0, j) - 3 * d(0, j); }));
  EXPECT_NEAR(squares, sum(kLength, [&](std::size_t j) { return square(out(0, j)); }), 0.1);

  Block<float> weights{1, kLength};
  weights.fill([](std::size_t, std::size_t j) { return j % 4; });
  kernels::sparse_part(x.data(), d.data(), u.data(), {0.25F, weights.data()}, out.flat());
  EXPECT_TRUE(matches(out, 1e-6, [&](std::size_t, std::size_t j) {
    const double v = x(0, j) - d(0, j) + u(0, j);
    return v - clamp(v, 0.25 * weights(0, j));
  }));

  out = u;
  kernels::misfit_step(x.data(), 0.5F, 0.75F, out.flat());
  EXPECT_TRUE(matches(out, 1e-6, [&](std::size_t, std::size_t j) {
    return x(0, j) - clamp(x(0, j) + 0.75 * (x(0, j) - u(0, j)), 0.5);
  }));
}

TEST_P(Dense, TakesAPursuitStep) {
  const Block<float> x = random_row();
  const Block<float> d = random_row();
  const Block<float> old_u = random_row();
  const Block<float> old_target = random_row();
  Block<float> u = old_u;
  Block<float> target = old_target;
  const double gap = kernels::pursuit_step(x.data(), d.data(), u.data(), {0.5F}, 0.75F, target.flat());
  EXPECT_TRUE(matches(u, 1e-6, [&](std::size_t, std::size_t j) { return 0.75 * (old_target(0, j) - d(0, j)); }));
  EXPECT_TRUE(matches(target, 1e-6,
                      [&](std::size_t, std::size_t j) { return d(0, j) + clamp(x(0, j) - d(0, j) + u(0, j), 0.5); }));
  EXPECT_NEAR(gap,
              sum(kLength,
                  [&](std::size_t j) {
                    return square(old_target(0, j) - d(0, j) - old_u(0, j)) + square(target(0, j) - d(0, j) - u(0, j));
                  }),
              0.1);
}

TEST_P(Dense, GathersAndSettlesWishes) {
  const Block<float> x = random_row();
  const Block<float> next = random_row();
  const Block<float> old_d = random_row();
  const Block<float> old_u1 = random_row();
  const Block<float> old_u2 = random_row();
  const Block<float> shrunk = random_row();
  Block<float> d = old_d;
  Block<float> u1 = old_u1;
  Block<float> u2 = old_u2;
  Block<float> h1 = random_row();
  Block<float> h2 = shrunk;
  Block<float> total = random_row();
  const kernels::Wishes wishes{h1.data(), h2.data(), u1.data(), u2.data()};
  const auto first = [&](std::size_t, std::size_t j) {
    return old_d(0, j) + clamp(x(0, j) - old_d(0, j) + old_u1(0, j), 0.5);
  };
  const auto second = [&](std::size_t, std::size_t j) { return shrunk(0, j) - old_u2(0, j); };
  kernels::gather_wishes(x.data(), d.data(), wishes, 0.5F, total.flat());
  EXPECT_TRUE(matches(total, 1e-6, [&](std::size_t, std::size_t j) { return first(0, j) + second(0, j); }));

  const double gap = kernels::settle_wishes(next.data(), wishes, 0.75F, d.flat());
  EXPECT_TRUE(matches(u1, 1e-6, [&](std::size_t, std::size_t j) { return 0.75 * (first(0, j) - next(0, j)); }));
  EXPECT_TRUE(matches(u2, 1e-6, [&](std::size_t, std::size_t j) { return 0.75 * (next(0, j) - second(0, j)); }));
  EXPECT_TRUE(matches(h2, 1e-6, [&](std::size_t, std::size_t j) { return next(0, j) + u2(0, j); }));
  EXPECT_TRUE(matches(d, 0, next));
  const double expected = sum(kLength, [&](std::size_t j) {
    return square(first(0, j) - next(0, j) - old_u1(0, j)) + square(next(0, j) - shrunk(0, j)) +
           square(next(0, j) - old_d(0, j));
  });
  EXPECT_NEAR(gap, expected, 0.1);
}

TEST_P(Dense, SolvesPositiveSystems) {
  for (const std::size_t n : {1, 2, 7, 37}) {
    const Block<double> root = random_block<double>(n, n);
    Block<double> a{n, n};
    a.fill([&](std::size_t i, std::size_t j) {
      return identity(i, j) + sum(n, [&](std::size_t k) { return root(i, k) * root(j, k); });
    });
    const Block<double> x = random_block<double>(n, 19);
    Block<double> b{n, 19};
    b.fill([&](std::size_t i, std::size_t j) { return sum(n, [&](std::size_t k) { return a(i, k) * x(k, j); }); });
    solve_positive(a.view(), b.view());
    EXPECT_TRUE(matches(b, 1e-12, x));
  }
}

// Hides the values on the diagonal behind a number of reflections.
Block<double> with_eigenvalues(const std::vector<double>& values, const Block<double>& directions) {
  const std::size_t n = values.size();
  Block<double> q{n, n};
  q.fill(identity);
  for (std::size_t r = 0; r < directions.rows(); ++r) {
    const double length = std::sqrt(sum(n, [&](std::size_t k) { return square(directions(r, k)); }) / 2);
    Block<double> v{1, n};
    v.fill([&](std::size_t, std::size_t k) { return directions(r, k) / length; });
    kernels::reflect_rows(v.data(), q.view());
  }
  Block<double> a{n, n};
  a.fill([&](std::size_t i, std::size_t j) {
    return sum(n, [&](std::size_t k) { return q(i, k) * values[k] * q(j, k); });
  });
  return a;
}

TEST_P(Dense, FindsTheLeadingEigenpairs) {
  std::vector<double> graded(35);
  for (std::size_t i = 0; i < graded.size(); ++i) graded[i] = std::pow(0.4, i);
  std::vector<std::vector<double>> spectra{{3},   {2, 1}, {0, 0, 0}, {1, 1, 1, 1, 1}, {5, 5, 5 - 1e-12, 2, 0, 0, 0, -1},
                                           graded};
  // Each again at a size that has a solver of its own.
  for (std::vector<double> values : std::vector{spectra}) {
    values.resize(67, values.back());
    spectra.push_back(values);
  }
  SymmetricEigen eigen;
  for (const std::vector<double>& values : spectra) {
    const std::size_t n = values.size();
    for (const std::size_t reflections : {0, 4}) {
      const Block<double> a = with_eigenvalues(values, random_block<double>(reflections, n));
      for (const auto& [floor, at_least] :
           {std::pair{-9.0, 0}, {0.01, 0}, {0.9, 2}, {std::numeric_limits<double>::infinity(), 1}}) {
        eigen.compute(a.view(), floor, at_least);
        const std::size_t above =
            std::ranges::count_if(values, [limit = floor](double value) { return value > limit; });
        const std::size_t count = std::max(above, std::min<std::size_t>(at_least, n));
        ASSERT_EQ(eigen.values().size(), count);
        const Block<double>& v = eigen.vectors();
        for (std::size_t j = 0; j < count; ++j) EXPECT_NEAR(eigen.values()[j], values[j], 1e-13);
        Block<double> product{n, count};
        kernels::multiply(plain(a.view()), v.view(), product.view(), Update::kAssign);
        EXPECT_TRUE(matches(product, 1e-13, [&](std::size_t i, std::size_t j) { return values[j] * v(i, j); }));
        product.reset(count, count);
        kernels::multiply(transposed(v.view()), v.view(), product.view(), Update::kAssign);
        EXPECT_TRUE(matches(product, 1e-13, identity));
      }
    }
  }
}

TEST(Block, OneWithoutRowsCanStillBeCutIntoColumns) {
  const linalg::Block<float> empty{0, 40};
  EXPECT_NE(empty.view().data, nullptr);
}

}  // namespace
}  // namespace rpca::linalg
