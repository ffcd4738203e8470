#include "rpca/site.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>
#include <random>

#include "rpca/text.hpp"

namespace rpca {
namespace {

std::string complaint(std::vector<Shape> (*parse)(std::string_view), const std::string& text) try {
  return fmt::format("{} shapes were taken", parse(text).size());
} catch (const std::invalid_argument& error) {
  return error.what();
}

std::string star(int corners, std::mt19937& random) {
  std::string text;
  for (int i = 0; i < corners; ++i) {
    const double radius = std::uniform_real_distribution{0.1, 0.5}(random);
    const double angle = 2 * std::numbers::pi * i / corners;
    text += fmt::format("{},{} ", 0.5 + radius * std::cos(angle), 0.5 + radius * std::sin(angle));
  }
  return text;
}

Site site_of(const std::string& regions) { return {{.regions = regions}, {&pixel_format("I420"), 200, 100}}; }

TEST(Shapes, AreReadAsPeopleTypeThem) {
  const std::vector<Shape> expected{{"front lawn", {{0, 0}, {1, 0}, {0.5, 0.25}}},
                                    {"region 2", {{0, 1}, {1, 1}, {1, 0.5}}}};
  for (const char* text : {"front lawn: 0,0 1,0 0.5,0.25; 0,1 1,1 1,0.5", "front lawn=0,0,1,0,.5,.25;0,1,1,1,1,.5;",
                           "\xef\xbb\xbf front lawn :0, 0  1, 0\t0.5, 0.25 0,0\r\n\r\n0,1 1,1 1,1 1,0.5\r\n"}) {
    EXPECT_EQ(parse_regions(text), expected) << text;
  }
  EXPECT_TRUE(parse_lines(" ").empty());
}

TEST(Shapes, NamesStayAsTheyAre) {
  for (const std::string name : {"=1+1", "007", R"(a "b" \ c)", "Tür 入口", "x: y", "1,2", "%s{}"}) {
    EXPECT_EQ(parse_lines(name + ": 0,0 1,1").at(0).name, name);
  }
}

TEST(Shapes, AMistakeIsNamed) {
  std::mt19937 random{1};
  const std::vector<std::tuple<decltype(&parse_lines), std::string, std::string>> cases{
      {parse_regions, "yard: 0,0,0.5,0.5", "fewer than three corners"},
      {parse_regions, "yard: 0,0 0.1,0.1 0.3,0.3", "no area"},
      {parse_regions, "yard: 0,0 1,0 0,1 1,1", "crosses itself"},
      {parse_regions, "yard: 0,0 1,0 1", "an x without a y"},
      {parse_regions, "yard: 10,10 200,10 200,80", "not pixels"},
      {parse_regions, "yard: " + star(101, random), "the limit is 100"},
      {parse_lines, "yard: 0,0 nan,1", "not a number"},
      {parse_lines, "yard 0,0 1,1", "not a number"},
      {parse_lines, "yard:", "not two points"},
      {parse_lines, "yard: 0,0 1,1 0,1", "not two points"},
      {parse_lines, "yard: 0.5,0.5 0.5,0.5", "no length"},
      {parse_lines, "yard: 0,0 1,1 gate: 0,1 1,0", "needs a semicolon"},
      {parse_lines, "yard: 0,0 1,1; yard: 0,1 1,0", "name of an earlier one"},
      {parse_lines, "yard\xfc: 0,0 1,1", "not UTF-8"},
      {parse_lines, "yard\x1b: 0,0 1,1", "control character"},
      {parse_lines, "yard" + std::string(97, 's') + ": 0,0 1,1", "more than 100 bytes"}};
  for (const auto& [parse, text, cause] : cases) {
    const std::string message = complaint(parse, text);
    EXPECT_TRUE(message.starts_with(parse == parse_lines ? "line \"yard" : "region \"yard")) << message;
    EXPECT_NE(message.find(cause), std::string::npos) << message;
  }
  std::string lines;
  for (int i = 0; i < 64; ++i) lines += "0,0 1,1;";
  EXPECT_EQ(parse_lines(lines).size(), 64);
  EXPECT_EQ(complaint(parse_lines, lines + "z: 0,0 1,1"), R"(line "z: 0,0 1,1" is past the limit of 64 lines)");
}

TEST(Site, HoldsThePointsThatOpenCvFindsInAPolygon) {
  std::mt19937 random{2};
  std::uniform_real_distribution<float> share;
  int inside = 0;
  for (int round = 0; round < 50; ++round) {
    const Site site = site_of(star(3 + round, random));
    std::vector<cv::Point2f> corners;
    for (const Point corner : site.regions()[0].points) corners.emplace_back(corner.x, corner.y);
    for (int i = 0; i < 200; ++i) {
      const cv::Point2f point{200 * share(random), 100 * share(random)};
      const bool expected = cv::pointPolygonTest(corners, point, false) > 0;
      inside += expected ? 1 : 0;
      Track track;
      track.centroid = {point.x, point.y};
      ASSERT_EQ(site.regions_of(track) == 1, expected) << point;
    }
  }
  EXPECT_GT(inside, 1000);
}

TEST(Site, SomeoneWhoStandsInARegionIsInIt) {
  const Site site = site_of("sky: 0,0 1,0 1,0.3 0,0.3; lawn: 0,0.7 1,0.7 1,1 0,1");
  const auto regions_at = [&](int top) {
    Track track{{50, top, 10, 40}};
    track.centroid = {55, top + 20.0};
    std::vector<std::string> names;
    site.add_names(site.regions_of(track), names);
    return names;
  };
  EXPECT_EQ(regions_at(0), std::vector<std::string>{"sky"});
  EXPECT_TRUE(regions_at(20).empty());
  EXPECT_EQ(regions_at(35), std::vector<std::string>{"lawn"});
}

TEST(Text, OnlyWellFormedUtf8Passes) {
  EXPECT_EQ(as_utf8("aü入😀"), "aü入😀");
  // Latin-1, a cut-off character, a long form of '/', a surrogate, and one past the last code point.
  for (const std::string_view bad : {"\xfc", "\xe5\x85", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80"}) {
    std::string expected = "a";
    for (std::size_t i = 0; i < bad.size(); ++i) expected += "\ufffd";
    EXPECT_EQ(as_utf8("a" + std::string{bad}), expected);
  }
}

}  // namespace
}  // namespace rpca
