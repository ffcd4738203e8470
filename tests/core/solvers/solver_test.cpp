#include "rpca/solver.hpp"

#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "oracle.hpp"
#include "problems.hpp"
#include "rpca/options.hpp"

namespace rpca::test {
namespace {

using Shape = std::pair<std::size_t, std::size_t>;

struct Variant {
  std::string name;
  Method method;
  Loss loss = Loss::kColumns;
};

void PrintTo(const Variant& variant, std::ostream* out) { *out << variant.name; }

std::vector<Variant> variants() {
  std::vector<Variant> all{{"rpom_elements", Method::kRpom, Loss::kElements}};
  for (const MethodName& method : methods()) all.push_back({std::string{method.name}, method.method});
  return all;
}

class EveryMethod : public testing::TestWithParam<Variant> {
 protected:
  EveryMethod() { options.loss = GetParam().loss; }

  SolverOptions options = options_for(GetParam().method);
};

INSTANTIATE_TEST_SUITE_P(Solver, EveryMethod, testing::ValuesIn(variants()), testing::PrintToStringParamName());

Matrix chain_graph(std::size_t samples) {
  Matrix graph{samples, samples};
  for (std::size_t i = 1; i < samples; ++i) graph(i, i - 1) = graph(i - 1, i) = static_cast<float>(1 + i % 3);
  return graph;
}

TEST_P(EveryMethod, AgreesWithAPlainVersionOnATrueSvd) {
  if (options.method == Method::kWrpca) GTEST_SKIP() << "it has no textbook form, and is held to planted parts instead";
  for (const auto& [rows, cols] : {Shape{30, 7}, Shape{6, 9}}) {
    const Planted planted = low_rank_plus_sparse(rows, cols, 2, 0.1, 1);
    options.lambda = options.method == Method::kArpca ? 2.5 : 1.3;
    options.gamma = GetParam().name == "rpom" ? 2 : 0.9;
    options.lambda2 = 0.4;
    options.rho = 1.08;
    options.max_iterations = 110;
    options.tolerance = 1e-9;
    options.graph = chain_graph(cols);
    options.side = times(planted.low_rank, 0.9F);
    const Decomposition found = solve(planted.data, options);
    const Decomposition plain = solve_plainly(planted.data, options);
    const bool same_steps =
        options.method != Method::kRpcag && options.method != Method::kPcps && options.method != Method::kLrr;
    const double bound = same_steps ? 1e-4 : 5e-3;
    EXPECT_LT(relative_error(found.low_rank, plain.low_rank), bound) << rows << "x" << cols;
    EXPECT_GT(relative_error(found.low_rank, planted.data), 0.01) << "the problem must not be trivial";
    if (options.method == Method::kArpca || options.method == Method::kLrr) {
      EXPECT_LT(relative_error(found.graph, plain.graph), 10 * bound);
    }
  }
}

// The two take different steps, so a penalty that grows quickly stops each of them somewhere else.
TEST(Lrr, ReachesThePlainVersionsOptimumUnderASlowPenalty) {
  SolverOptions options = options_for(Method::kLrr);
  options.lambda = 1.3;
  options.rho = 1.005;
  options.max_iterations = 2000;
  options.tolerance = 1e-9;
  for (const unsigned seed : {3, 5}) {
    const Matrix data = low_rank_plus_sparse(30, 7, 2, 0.1, seed).data;
    EXPECT_LT(relative_error(solve(data, options).low_rank, solve_plainly(data, options).low_rank), 2e-4) << seed;
  }
}

TEST_P(EveryMethod, GivesTheSameBytesForAnyNumberOfThreads) {
  const tbb::global_control workers{tbb::global_control::max_allowed_parallelism, 5};
  options.max_iterations = 12;
  for (const auto& [rows, cols] : {Shape{9000, 12}, Shape{300, 130}, Shape{70, 260}}) {
    const Matrix data = low_rank_plus_sparse(rows, cols, 3, 0.05, 2).data;
    const Decomposition one = tbb::task_arena{1}.execute([&] { return solve(data, options); });
    for (const int threads : {2, 5}) {
      const Decomposition many = tbb::task_arena{threads}.execute([&] { return solve(data, options); });
      EXPECT_TRUE(same_bytes(one.low_rank, many.low_rank) && same_bytes(one.sparse, many.sparse) &&
                  same_bytes(one.graph, many.graph))
          << rows << "x" << cols << " on " << threads;
    }
  }
}

TEST_P(EveryMethod, GivesTheSameAnswerAtAnyScale) {
  const Matrix data = video_like(600, 12, 3).data;
  const Matrix expected = solve(data, options).low_rank;
  for (const float factor : {1e-30F, 1.0F / 255, 1e30F}) {
    EXPECT_LT(relative_error(solve(times(data, factor), options).low_rank, times(expected, factor)), 1e-4) << factor;
  }
}

TEST_P(EveryMethod, ConvergesToPartsThatAddUpInAnyShape) {
  for (const auto& [rows, cols] :
       {Shape{1, 1}, Shape{50, 1}, Shape{1, 20}, Shape{2, 2}, Shape{17, 17}, Shape{5, 70}, Shape{1001, 3}}) {
    for (const Matrix& data : {video_like(rows, cols, 4).data, filled(rows, cols, -7), filled(rows, cols, 0)}) {
      SCOPED_TRACE(testing::Message{} << rows << "x" << cols << " starting with " << data(0, 0));
      Decomposition result = solve(data, options);
      EXPECT_EQ(result.summary.reason, StopReason::kConverged);
      EXPECT_LT(result.summary.residual, 1e-4);
      std::ranges::transform(result.low_rank.values(), result.sparse.values(), result.sparse.values().begin(),
                             std::plus{});
      EXPECT_LE(mean_error(result.sparse, data), 1e-4 * std::abs(data(0, 0)));
    }
  }
}

TEST_P(EveryMethod, TakesAConstantMatrixAsLowRank) {
  const Matrix data = filled(700, 16, 42);
  const Decomposition result = solve(data, options);
  EXPECT_LT(relative_error(result.low_rank, data), 1e-4);
  EXPECT_EQ(result.summary.rank, 1);
}

TEST_P(EveryMethod, FindsTheBackgroundOfAVideo) {
  const Planted scene = video_like(2000, 24, 5);
  const bool whole_frames =
      options.method == Method::kLrr || (options.method == Method::kRpom && options.loss == Loss::kColumns);
  EXPECT_LT(mean_error(solve(scene.data, options).low_rank, scene.low_rank), whole_frames ? 7 : 1);
}

TEST_P(EveryMethod, ReportsRunningOutOfIterations) {
  options.max_iterations = 3;
  const SolverSummary summary = solve(video_like(200, 10, 6).data, options).summary;
  EXPECT_EQ(summary.reason, StopReason::kIterationLimit);
  EXPECT_EQ(summary.iterations, 3);
}

TEST_P(EveryMethod, StopsWhenAsked) {
  std::stop_source stop;
  options.stop = stop.get_token();
  options.refits = 2;
  options.progress = [&](const SolverProgress& now) {
    if (now.iteration == 4) stop.request_stop();
  };
  const Decomposition result = solve(video_like(200, 10, 6).data, options);
  EXPECT_EQ(result.summary.reason, StopReason::kInterrupted);
  EXPECT_EQ(result.summary.iterations, 4);
  EXPECT_EQ(result.low_rank.values().size(), 2000);
}

TEST(Solver, RecoversLowRankPlusSparseMatricesExactly) {
  unsigned seed = 10;
  for (const Variant& variant : variants()) {
    SolverOptions options = options_for(variant.method);
    options.loss = variant.loss;
    options.rank = 3;
    // Inexact side information pulls D away from the truth unless errors cost more.
    if (variant.method == Method::kPcps) options.lambda = 1.25;
    // These judge whole columns, or prefer a graph that random data does not follow.
    if (variant.name == "rpom" || variant.name == "lrr" || variant.name == "rpcag") continue;
    for (const auto& [rows, cols] : {Shape{1500, 100}, Shape{120, 120}, Shape{100, 200}}) {
      const Planted planted = low_rank_plus_sparse(rows, cols, 3, 0.05, ++seed);
      options.side = times(planted.low_rank, 0.8F);
      const Decomposition result = solve(planted.data, options);
      SCOPED_TRACE(testing::Message{} << variant.name << " " << rows << "x" << cols);
      EXPECT_LT(relative_error(result.low_rank, planted.low_rank), 1e-4);
      EXPECT_EQ(result.summary.rank, variant.method == Method::kRpom ? 4 : 3);
      EXPECT_NEAR(result.summary.sparsity, 0.05, 0.01);
    }
  }
}

TEST(Solver, ArpcaConvergesOnLargeValuesThatAreNotNormalised) {
  SolverOptions options;
  options.normalize = false;
  options.lambda = 1.5;
  options.max_iterations = 300;
  for (const float factor : {10.0F, 1000.0F}) {
    const Planted planted = low_rank_plus_sparse(800, 50, 3, 0.05, 12);
    const Decomposition result = solve(times(planted.data, factor), options);
    EXPECT_EQ(result.summary.reason, StopReason::kConverged);
    EXPECT_LT(relative_error(result.low_rank, times(planted.low_rank, factor)), 0.01);
  }
}

TEST(Solver, RefitsRecoverWhatTheMethodAloneCannot) {
  const Planted planted = low_rank_plus_sparse(600, 60, 8, 0.2, 7);
  SolverOptions options = options_for(Method::kRpca);
  const double alone = relative_error(solve(planted.data, options).low_rank, planted.low_rank);
  options.refits = 4;
  EXPECT_GT(alone, 0.05);
  EXPECT_LT(relative_error(solve(planted.data, options).low_rank, planted.low_rank), alone / 5);
}

TEST(Rpom, SetsRuinedColumnsAsideAndRecoversTheRest) {
  const std::vector<std::size_t> ruined{0, 7, 8, 21, 22, 23, 40, 51, 59};
  for (const std::size_t rows : {900, 50}) {
    // The paper's model, outlier pursuit, and the Schatten p-norm without a mean.
    for (const auto& [p, mean] : {std::pair{0.5, true}, {1.0, false}, {0.5, false}}) {
      Planted planted = low_rank_plus_sparse(rows, 60, 2, 0, 8);
      for (std::size_t i = 0; i < planted.data.values().size(); ++i) planted.data.values()[i] += i / 60 % 5;
      const Matrix clean = planted.data;
      ruin(planted.data, ruined, 3);
      SolverOptions options = options_for(Method::kRpom);
      options.p = p;
      options.mean = mean;
      const Decomposition result = solve(planted.data, options);
      SCOPED_TRACE(testing::Message{} << rows << " rows, p " << p << ", mean " << mean);
      EXPECT_LE(result.summary.rank, mean ? 4 : 3);
      EXPECT_EQ(result.mean.size(), mean ? rows : 0);
      for (std::size_t j = 0; j < 60; ++j) {
        if (std::ranges::count(ruined, j) > 0) {
          EXPECT_GT(result.outlier_scores[j], 2) << j;
        } else {
          EXPECT_LT(result.outlier_scores[j], 1e-3) << j;
          EXPECT_LT(relative_error(column(result.low_rank, j), column(clean, j)), 1e-4) << j;
        }
      }
    }
  }
}

TEST(Solver, FindsRuinedColumnsAmongFarMoreSamplesThanRows) {
  Matrix data = low_rank_plus_sparse(30, 2000, 2, 0, 11).data;
  std::vector<std::size_t> ruined;
  for (std::size_t j = 0; j < data.cols(); j += 10) ruined.push_back(j);
  ruin(data, ruined, 1.5);
  for (const Method method : {Method::kRpom, Method::kLrr}) {
    const std::vector<float> scores = solve(data, options_for(method)).outlier_scores;
    int wrong = 0;
    for (std::size_t j = 0; j < data.cols(); ++j) {
      if ((scores.at(j) > 0.3) != (j % 10 == 0)) ++wrong;
    }
    EXPECT_EQ(wrong, 0) << static_cast<int>(method);
  }
}

TEST(Rpom, TheMeanIgnoresRuinedColumns) {
  Matrix data = filled(100, 20, 5);
  ruin(data, {3, 4, 5}, 4);
  for (const float value : solve(data, options_for(Method::kRpom)).mean) EXPECT_NEAR(value, 5, 1e-3);
}

TEST(Graph, JoinsOnlySamplesFromTheSameSubspace) {
  // Even and odd columns lie near two lines, on different rows.
  Matrix data = video_like(200, 20, 9).low_rank;
  for (std::size_t i = 0; i < 200; ++i) {
    for (std::size_t j = i % 2; j < 20; j += 2) data(i, j) = 0;
  }
  for (const Method method : {Method::kArpca, Method::kLrr, Method::kRpcag}) {
    const Matrix graph = solve(data, options_for(method)).graph;
    ASSERT_EQ(graph.values().size(), 400);
    double within = 0;
    double across = 0;
    for (std::size_t i = 0; i < 400; ++i) ((i / 20 + i) % 2 == 0 ? within : across) += std::abs(graph.values()[i]);
    EXPECT_GT(within, 10);
    EXPECT_LT(across, 0.01);
  }
}

TEST(Pcps, APictureOfTheSceneRemovesWhatStaysTooLong) {
  Planted scene = video_like(1000, 20, 10);
  for (std::size_t i = 0; i < 100; ++i) std::fill_n(&scene.data(i, 0), 12, 255);
  SolverOptions options = options_for(Method::kPcps);
  const double without = mean_error(solve(scene.data, options).low_rank, scene.low_rank);
  options.side = column(scene.low_rank, 0);
  EXPECT_LT(mean_error(solve(scene.data, options).low_rank, scene.low_rank), without / 3);
}

template <class Action>
void expect_refusal(const Action& action, std::string_view words) {
  try {
    action();
    ADD_FAILURE() << "nothing was refused; expected: " << words;
  } catch (const std::invalid_argument& error) {
    EXPECT_NE(std::string_view{error.what()}.find(words), std::string_view::npos) << error.what();
  }
}

void expect_refusal(const Matrix& data, SolverOptions options, std::string_view words) {
  options.progress = [](const SolverProgress&) { ADD_FAILURE() << "work was begun"; };
  expect_refusal([&] { return solve(data, options); }, words);
}

TEST(Solver, RefusesBadDataBeforeAnyWork) {
  Matrix data = filled(900, 4, 1);
  expect_refusal(filled(9, 4, std::nanf("")), {}, "every value of the data is missing");
  data(5, 1) = -std::numeric_limits<float>::infinity();
  expect_refusal(data, {}, "infinity in row 5 of column 1");
  expect_refusal({0, 3}, {}, "0x3 is empty");
  expect_refusal({3, 0}, {}, "3x0 is empty");
}

TEST(Solver, RefusesBadOptionsByName) {
  const auto refuse = [](const auto& change, std::string_view words) {
    SolverOptions options;
    change(options);
    expect_refusal(filled(6, 4, 1e20F), options, words);
  };
  refuse([](SolverOptions& o) { o.p = 1.5; }, "p is 1.5, but must be from 0.01 to 1");
  refuse([](SolverOptions& o) { o.lambda = std::nan(""); }, "lambda is nan");
  refuse([](SolverOptions& o) { o.rho = 0.5; }, "rho is 0.5");
  refuse([](SolverOptions& o) { o.normalize = false; }, "without normalising");
  refuse([](SolverOptions& o) { o.graph = {3, 3}; }, "need one of 4x4");
  refuse([](SolverOptions& o) { o.graph = filled(4, 4, -1); }, "negative weight");
  refuse([](SolverOptions& o) { o.side = {6, 2}; }, "must be 6x1 or 6x4");
  refuse([](SolverOptions& o) { o.side = filled(6, 1, std::nanf("")); }, "the side information has NaN");
}

TEST(Solver, RefusesProblemsPastItsLimits) {
  expect_refusal([] { check_size(std::size_t{1} << 42U, 64, {}); }, "GB of memory");
  expect_refusal([] { check_size(9000, 9000, options_for(Method::kRpca)); }, "limit of 8192");
  expect_refusal([] { check_size(10, 9000, {}); }, "which axis");
  EXPECT_NO_THROW(check_size(10, 9000, options_for(Method::kRpca)));
}

}  // namespace
}  // namespace rpca::test
