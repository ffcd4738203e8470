#include <fmt/core.h>
#include <gtest/gtest.h>

#include <csignal>
#include <fstream>
#include <nlohmann/json.hpp>

#include "command/clips.hpp"
#include "commands/decompose/npy_file.hpp"
#include "commands/decompose/table/table_file.hpp"
#include "core/solvers/problems.hpp"
#include "rpca/options.hpp"
#include "support/scores.hpp"

namespace rpca::test {
namespace {

using Lengths = std::vector<std::size_t>;
using Words = std::vector<std::string>;

class DecomposeCommand : public InFolder {
 protected:
  static Child start(Words words, Words variables = {}) {
    words.insert(words.begin(), {RPCA_COMMAND, "decompose"});
    return {words, "log", std::move(variables)};
  }

  /// Returns what the command said.
  static std::string run(const Words& words, int status = 0) {
    Child child = start(words);
    EXPECT_EQ(child.exit_status(), status) << child.err();
    return child.err();
  }

  static void expect_refusal(const Words& words, int status, const std::string& part) {
    const std::string said = run(words, status);
    EXPECT_EQ(occurrences(said, part), 1) << said;
    EXPECT_EQ(occurrences(said, "\n"), 1) << said;
  }

  static void save(const std::string& name, const Matrix& matrix, const ArrayShape& shape,
                   NpyType type = NpyType::kFloat32, double factor = 1) {
    std::ofstream file{name, std::ios::binary};
    write_npy(matrix.values(), shape, type, factor,
              [&](auto bytes) { file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)); });
  }

  static void save(const std::string& name, const Matrix& matrix) {
    save(name, matrix, {{matrix.rows(), matrix.cols()}, 1});
  }
  static Matrix load(const std::string& name, std::optional<std::size_t> axis = 1) {
    return cli::NpyFile{name}.read(axis);
  }
  static Lengths lengths(const std::string& name) { return cli::NpyFile{name}.array().lengths(); }

  const Planted planted = video_like(600, 12, 1);
};

TEST_F(DecomposeCommand, EveryMethodGivesWhatTheLibraryGives) {
  save("in.npy", planted.data);
  for (const MethodName& method : methods()) {
    run({"in.npy", "--method", std::string{method.name}, "--low-rank", "d.npy", "--sparse", "e.npy", "--summary",
         "s.json", "--overwrite"});
    const Decomposition expected = solve(planted.data, options_for(method.method));
    EXPECT_TRUE(same_bytes(load("d.npy"), expected.low_rank) && same_bytes(load("e.npy"), expected.sparse))
        << method.name;
    const auto summary = nlohmann::json::parse(contents("s.json"));
    EXPECT_EQ(summary.at("stopped"), "converged");
    EXPECT_EQ(summary.at("iterations"), expected.summary.iterations);
    EXPECT_EQ(summary.at("rank"), expected.summary.rank);
    EXPECT_NEAR(summary.at("sparsity"), expected.summary.sparsity, 1e-5);
    EXPECT_LT(summary.at("residual"), 1e-5);
    EXPECT_GT(summary.at("seconds"), 0);
  }
}

TEST_F(DecomposeCommand, FlagsAndExtraFilesReachTheSolver) {
  save("in.npy", planted.data);
  SolverOptions options = options_for(Method::kRpom);
  options.loss = Loss::kElements;
  options.gamma = 0.8;
  options.p = 0.7;
  run({"in.npy", "--method=rpom", "--loss=elements", "--gamma=0.8", "--p=0.7", "--mean-out=mean.npy",
       "--scores-out=scores.npy"});
  const Decomposition rpom = solve(planted.data, options);
  EXPECT_TRUE(std::ranges::equal(load("mean.npy", {}).values(), rpom.mean));
  EXPECT_TRUE(std::ranges::equal(load("scores.npy", {}).values(), rpom.outlier_scores));

  options = options_for(Method::kRpcag);
  options.graph = filled(12, 12, 2);
  save("graph.npy", options.graph);
  run({"in.npy", "--method=rpcag", "--graph-in=graph.npy", "--low-rank=rpcag.npy"});
  EXPECT_TRUE(same_bytes(load("rpcag.npy"), solve(planted.data, options).low_rank));

  options = options_for(Method::kPcps);
  options.side = column(planted.low_rank, 0);
  save("side.npy", options.side, {{600}, {}});
  run({"in.npy", "--method=pcps", "--side=side.npy", "--low-rank=pcps.npy"});
  EXPECT_TRUE(same_bytes(load("pcps.npy"), solve(planted.data, options).low_rank));
}

TEST_F(DecomposeCommand, TheSummaryNamesTheMethodThatWasChosen) {
  save("in.npy", planted.data);
  write("in.y4m", render({.width = 16, .height = 16}, 6));
  for (const auto& [input, flag, method] : {std::tuple{"in.npy", "--refits=0", "wrpca"},
                                            {"in.npy", "--lambda=2", "arpca"},
                                            {"in.npy", "--lambda3=2", "arpca"},
                                            {"in.npy", "--graph-out=s.npy", "arpca"},
                                            {"in.y4m", "--refits=0", "arpca"}}) {
    run({input, flag, "--summary=s.json", "--overwrite"});
    EXPECT_EQ(nlohmann::json::parse(contents("s.json")).at("method"), method) << input << flag;
  }
}

TEST_F(DecomposeCommand, ATableKeepsItsLabelsAndItsDialect) {
  // The sum of a row's and a column's level, but for a spike and a gap.
  const auto table = [](const char* spike, const char* gap) {
    std::string text = "\xef\xbb\xbfTag;\"a;1\";b;c;d;e;f;g;h\r\n";
    for (int i = 0; i < 40; ++i) {
      text += i == 2 ? "=1+1" : fmt::format("{:02}.01.2027", i);
      for (int j = 0; j < 8; ++j) {
        text += i == 5 && j == 1 ? spike : i == 6 && j == 2 ? gap : fmt::format(";{},25", i * 7 % 11 + j * 3 % 5);
      }
      text += "\r\n";
    }
    return text;
  };
  write_bytes("in.csv", table(";-9999", ";"));
  const std::string said = run({"in.csv", "--low-rank=d.csv", "--sparse=e.npy"});
  EXPECT_EQ(occurrences(said, "the data is on lines 2 to 41, in columns B to I"), 1) << said;
  const std::string written = contents("d.csv");
  EXPECT_TRUE(written.starts_with("\xef\xbb\xbfTag;\"a;1\";b;c;d;e;f;g;h\r\n00.01.2027;0,2")) << written;
  EXPECT_EQ(occurrences(written, "\r\n\"'=1+1\";"), 1) << "a label is no formula";
  const Matrix low_rank = cli::TableFile{"d.csv", {}}.array().to_matrix(1);
  EXPECT_NEAR(low_rank(5, 1), 5.25, 1e-3);
  EXPECT_NEAR(low_rank(6, 2), 10.25, 1e-3);
  EXPECT_NEAR(load("e.npy")(5, 1), -10004.25, 1e-2);

  run({"in.csv", "--sample-axis=0", "--low-rank=d.tsv"});
  EXPECT_EQ(occurrences(contents("d.tsv"), "Tag\ta;1\tb\t"), 1);
  EXPECT_LT(relative_error(cli::TableFile{"d.tsv", {}}.array().to_matrix(1), low_rank), 1e-6);
  run({"e.npy", "--sparse=e.csv"});
  EXPECT_EQ(occurrences(contents("e.csv"), ","), 40 * 7);
}

TEST_F(DecomposeCommand, ACubeKeepsItsShapeTypeAndScale) {
  constexpr double kHuge = 0x1p900;
  save("cube", planted.data, {{12, 20, 30}, 0}, NpyType::kFloat64, kHuge);
  run({"cube", "--sample-axis=0", "--low-rank=d.npy", "--graph-out=s.npy"});
  EXPECT_EQ(lengths("d.npy"), (Lengths{12, 20, 30}));
  const Decomposition expected = solve(planted.data);
  EXPECT_LT(relative_error(cli::NpyFile{"d.npy"}.read(0, 1 / kHuge), expected.low_rank), 1e-6);
  EXPECT_LT(relative_error(load("s.npy"), expected.graph), 1e-5);
}

TEST_F(DecomposeCommand, SplitsAVideoOrAFolderOfImages) {
  const Script script{.width = 64, .height = 48, .pixel = "RGB", .fps = 5, .actors = {crossing(0, 4)}};
  const SyntheticScene scene{script};
  write("in.mkv", render(script, 20));
  write("in/%d.png", render(script, 20));
  run({"in.mkv", "--low-rank=background.mkv", "--sparse=sparse.npy"});
  run({"in", "--low-rank=out/%d.png", "--sparse=sparse.mkv"});
  EXPECT_EQ(lengths("sparse.npy"), (Lengths{48, 64, 3, 20}));
  const Pictures background = read_whole("background.mkv");
  EXPECT_EQ(milliseconds(background), milliseconds(read_whole("in.mkv")));
  EXPECT_EQ(difference(background, read_whole("out")), 0);
  const Frame middle = frame_of(read_whole("out").at(10));
  EXPECT_LT(picture_error(middle, scene.background(10)).mean,
            picture_error(scene.frame(10), scene.background(10)).mean / 2);
  EXPECT_NEAR(read_whole("sparse.mkv").at(10).view().row(0, 0)[1], 128, 10);

  run({"in.mkv", "--every=4", "--scale=0.5", "--grey", "--method=pcps", "--side=out/10.png", "--low-rank=small.npy"});
  EXPECT_EQ(lengths("small.npy"), (Lengths{24, 32, 5}));
}

TEST_F(DecomposeCommand, SixteenBitFramesKeepTheirDepth) {
  const Pictures still = render({.width = 16, .height = 16, .pixel = "GRAY16_LE", .noise = 0}, 8);
  write("in.mkv", still);
  run({"in.mkv", "--method=rpca", "--low-rank=out.mkv"});
  EXPECT_TRUE(same_pixels(read_whole("out.mkv"), still));
}

TEST_F(DecomposeCommand, ACutOffVideoKeepsItsGoodFramesAndFails) {
  write("in.y4m", render({.width = 16, .height = 16}, 6));
  std::filesystem::resize_file("in.y4m", std::filesystem::file_size("in.y4m") - 10);
  run({"in.y4m", "--grey", "--low-rank=d.npy"}, 1);
  EXPECT_EQ(lengths("d.npy"), (Lengths{16, 16, 5}));
}

TEST_F(DecomposeCommand, BadInputGivesOneLineAndLeavesEarlierFilesWhole) {
  save("in.npy", planted.data);
  Matrix holed = planted.data;
  holed(7, 3) = INFINITY;
  save("infinite.npy", holed);
  save("empty.npy", {0, 4});
  save("long.npy", {1, 9000});
  write_bytes("cut.npy", contents("in.npy").substr(0, 1000));
  write_bytes("d.npy", "earlier");
  for (const auto& [input, words] : {std::pair{"infinite.npy", "(7, 3) is infinite"},
                                     {"empty.npy", "is empty"},
                                     {"cut.npy", "cut off"},
                                     {"missing.csv", "No such file"},
                                     {"missing.npy", "No such file"}}) {
    expect_refusal({input, "--low-rank=d.npy", "--overwrite"}, 1, words);
  }
  expect_refusal({"long.npy", "--method=arpca"}, 1, "limit of 8192");
  expect_refusal({"in.npy", "--low-rank=d.npy"}, 1, "--overwrite");
  expect_refusal({"in.npy", "--low-rank=./in.npy", "--overwrite"}, 1, "input");
  expect_refusal({"in.npy", "--method=pcps", "--side=d.npy", "--sparse=d.npy", "--overwrite"}, 1, "input");
  expect_refusal({"in.npy", "--method=pcps", "--side=long.npy"}, 1, "must be (600, 12)");
  expect_refusal({"in.npy", "--method=rpcag", "--graph-in=long.npy"}, 1, "must be (12, 12)");
  expect_refusal({"in.npy", "--sample-axis=2"}, 1, "has no axis 2");
  EXPECT_EQ(contents("d.npy"), "earlier");
  EXPECT_EQ(occurrences(listing(), "partial"), 0);
}

TEST_F(DecomposeCommand, AFlagThatWouldBeIgnoredIsRefused) {
  save("in.npy", planted.data);
  expect_refusal({"in.npy", "--gamma=2"}, 2, "--gamma is for rpom, rpcag, but the method is wrpca");
  expect_refusal({"in.npy", "--graph-out=s.npy", "--method=rpca"}, 2, "--graph-out is for");
  expect_refusal({"in.npy", "--method=rpom", "--lambda=2"}, 2, "--gamma");
  expect_refusal({"in.npy", "--every=2"}, 2, "is for video");
  expect_refusal({"in.npy", "--low-rank=out.mp4"}, 2, "must end in .npy");
  expect_refusal({"in.npy", "--method=rpom", "--p=2"}, 2, "from 0.01 to 1");
}

TEST_F(DecomposeCommand, NotConvergingIsReported) {
  save("in.npy", planted.data);
  Child child = start({"in.npy", "--max-iterations=3", "--summary=-"});
  EXPECT_EQ(child.exit_status(), 0);
  EXPECT_EQ(occurrences(child.err(), "did not converge"), 1);
  EXPECT_EQ(nlohmann::json::parse(child.out()).at("stopped"), "iteration-limit");
}

TEST_F(DecomposeCommand, CtrlCKeepsTheLastIterationButNoEarlierFileIsLost) {
  save("in.npy", video_like(5000, 40, 2).data);
  write_bytes("e.npy", "earlier");
  Child child = start({"in.npy", "--method=arpca", "--rho=1", "--tolerance=1e-9", "--max-iterations=1000000",
                       "--low-rank=d.npy", "--sparse=e.npy", "--overwrite"});
  ASSERT_TRUE(eventually([] { return occurrences(listing(), "partial") == 2; }));
  child.signal(SIGINT);
  EXPECT_EQ(child.exit_status(), 130);
  EXPECT_EQ(lengths("d.npy"), (Lengths{5000, 40}));
  EXPECT_EQ(contents("e.npy"), "earlier");
}

}  // namespace
}  // namespace rpca::test
