// Tracks, regions and lines, from the command and from a gst-launch line.
#include <nlohmann/json.hpp>
#include <sstream>

#include "command_fixture.hpp"

namespace rpca::test {
namespace {

using Row = std::vector<std::string>;

/// Two go right and one goes left, each in a lane of its own. They are in the middle at 4, 5 and 6 s.
Script lanes() {
  const Actor look{.height = 0.15, .contrast = -60};
  Actor oncoming = look;
  oncoming.path = {{3, 1.1, 0.5}, {7, -0.1, 0.5}};
  return {.fps = 10, .actors = {crossing(2, 6, 0.2, look), oncoming, crossing(4, 8, 0.8, look)}};
}

class Tracks : public Command {
 protected:
  Tracks() { write("lanes.y4m", traffic); }

  /// For cells that hold no comma.
  static std::vector<Row> rows_of(const std::string& text) {
    std::vector<Row> rows;
    std::istringstream lines{text};
    for (std::string line; std::getline(lines, line);) {
      std::istringstream cells{line};
      rows.emplace_back();
      for (std::string cell; std::getline(cells, cell, ',');) rows.back().push_back(cell);
    }
    return rows;
  }

  const Pictures traffic = render(lanes(), 90);
};

TEST_F(Tracks, AreWrittenAsCsvAndForTheChallenge) {
  succeed("rpca split lanes.y4m --tracks t.csv && rpca split lanes.y4m --tracks t.txt --threads 1");
  const std::vector<Row> table = rows_of(contents("t.csv"));
  const std::vector<Row> challenge = rows_of(contents("t.txt"));
  EXPECT_EQ(table.at(0), (Row{"frame", "time", "id", "x", "y", "width", "height", "area", "centroid-x", "centroid-y",
                              "velocity-x", "velocity-y", "age"}));
  ASSERT_EQ(table.size(), challenge.size() + 1);
  const auto from_one = [](const std::string& cell) { return std::to_string(std::stoi(cell) + 1); };
  int in_the_middle = 0;
  for (std::size_t i = 0; i < challenge.size(); ++i) {
    const Row& row = table[i + 1];
    ASSERT_EQ(challenge[i],
              (Row{row[0], row[2], from_one(row[3]), from_one(row[4]), row[5], row[6], "1", "-1", "-1", "-1"}));
    const int id = std::stoi(row[2]);
    EXPECT_NEAR(std::stod(row[9]), 36 * id - 12, 3) << "each keeps to its lane";
    if (std::stoi(row[0]) != 31 + 10 * id) continue;
    ++in_the_middle;
    EXPECT_EQ(std::stod(row[1]), 3 + id);
    EXPECT_NEAR(std::stod(row[8]), 80, 2);
    EXPECT_NEAR(std::stod(row[10]), id == 2 ? -48 : 45, 6);
  }
  EXPECT_EQ(in_the_middle, 3);
}

TEST_F(Tracks, NamesStayTextInJsonAndInASpreadsheet) {
  succeed(R"(rpca split lanes.y4m --tracks t.csv --events e.jsonl --regions '=A1&"x": 0,0 1,0 1,0.3 0,0.3' )"
          R"(--lines 'Tür "1" \ %s: 0.5,0 0.5,1')");
  const std::vector<Row> table = rows_of(contents("t.csv"));
  EXPECT_EQ(table.at(0).back(), "regions");
  EXPECT_EQ(table.at(1).back(), R"("'=A1&""x""")");
  EXPECT_EQ(table.back().back(), R"("")");
  std::string kinds;
  std::istringstream lines{contents("e.jsonl")};
  for (std::string line; std::getline(lines, line);) {
    const auto event = nlohmann::json::parse(line);
    kinds += event.at("event").get<std::string>() + ' ';
    EXPECT_EQ(event.at("regions").at(0), R"(=A1&"x")");
    EXPECT_EQ(event.value("line", R"(Tür "1" \ %s)"), R"(Tür "1" \ %s)");
  }
  EXPECT_TRUE(kinds.starts_with("motion-start object-start line-crossed ")) << kinds;
  EXPECT_EQ(occurrences(kinds, " "), 5) << kinds;
}

TEST_F(Tracks, OfPhotosNameTheirFiles) {
  write("photos/=%02d.png", traffic);
  succeed("cd photos && rpca split '=%02d.png' --frame-rate 10 --tracks ../t.csv");
  const std::vector<Row> table = rows_of(contents("t.csv"));
  EXPECT_EQ(table.at(0).back(), "file");
  EXPECT_EQ(table.at(1).back(), fmt::format(R"("'={:02}.png")", std::stoi(table[1][0]) - 1));
}

TEST_F(Tracks, MistakesAreNamedBeforeAnyWork) {
  fail("rpca split lanes.y4m --tracks t.xlsx", 2, "end it in .csv or .txt");
  fail("rpca split lanes.y4m --tracks t.csv --lines 'gate: 0.5,0.5'", 2, R"(line "gate: 0.5,0.5" is not two points)");
  fail("rpca split lanes.y4m --tracks t.csv --regions 'a: 0,0 9,0 9,9'", 2, R"(region "a: 0,0 9,0 9,9" has a value)");
  EXPECT_EQ(listing(), "in.y4m lanes.y4m");
}

TEST_F(Tracks, ThePreviewDrawsThemWithZonesRegionsAndLines) {
  succeed(
      "rpca split lanes.y4m --preview plain.y4m --min-area 1 && rpca split lanes.y4m --preview drawn.y4m "
      "--zones 0.8,0.9,0.2,0.1 --regions '0.1,0.7 0.3,0.7 0.3,0.9 0.1,0.9' --lines '0.75,0.1 0.75,0.8'");
  cv::Mat change;
  cv::absdiff(to_image(read_whole("plain.y4m").at(40)), to_image(read_whole("drawn.y4m").at(40)), change);
  const auto is_drawn = [&](int x, int y) { return cv::norm(change({x - 2, y - 2, 5, 5}), cv::NORM_INF) > 30; };
  EXPECT_TRUE(is_drawn(80, 33)) << "the foot of a box";
  EXPECT_TRUE(is_drawn(150, 114)) << "the zone";
  EXPECT_TRUE(is_drawn(32, 108)) << "the region";
  EXPECT_TRUE(is_drawn(120, 90)) << "the line";
  EXPECT_FALSE(is_drawn(32, 98));
  EXPECT_FALSE(is_drawn(160 + 120, 90)) << "the background is left clean";
}

TEST_F(Tracks, ARecipeCountsCrossings) {
  const Outcome outcome = run(R"(count-crossings.sh lanes.y4m 'all: 0.5,0 0.5,1; Tür ! "a", \n=b: 0.3,0.7 0.3,1')");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(occurrences(outcome.out, "\n"), 3) << outcome.out;
  for (const char* row : {"1 left all\n", "2 right all\n", "1 right Tür ! \"a\", \\n=b\n"}) {
    EXPECT_EQ(occurrences(outcome.out, row), 1) << outcome.out;
  }
}

}  // namespace
}  // namespace rpca::test
