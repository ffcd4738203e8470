#include "rpca/zones.hpp"

#include <gtest/gtest.h>

#include <random>
#include <stdexcept>
#include <string>

namespace rpca {
namespace {

VideoFormat video(int width, int height) { return {&pixel_format("I420"), width, height}; }

/// One line a row, with '#' for what is ignored.
std::string sketch(const Frame& zones) {
  std::string text;
  for (int y = 0; y < zones.format().height; ++y) {
    for (int x = 0; x < zones.format().width; ++x) text += zones.view().row(0, y)[x] > 127 ? '#' : '.';
    text += '\n';
  }
  return text;
}

TEST(Zones, AreReadAsPeopleTypeThem) {
  const std::vector<Zone> expected{{0, 0, 1, 0.1}, {0.5, 0.25, 0.5, 0.75}};
  for (const char* text :
       {"0,0,1,0.1;0.5,0.25,0.5,0.75", " 0, 0, 1.0, .1 ; .5,.25,.5,.75; ", "0,0,1,0.1\r\n0.5,0.25,0.5,0.75\r\n"}) {
    EXPECT_EQ(parse_zones(text), expected) << text;
  }
  EXPECT_TRUE(parse_zones("").empty());
  EXPECT_EQ(parse_zones("0.67,0,0.34,1").size(), 1);
}

TEST(Zones, AMistakeIsNamed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"0,0,1", "four numbers"},      {"0,0,0,5,0,5", "decimal point"}, {"0,0,1,", "not a number"},
      {"0,0,nan,1", "not a number"},  {"0,0,50%,1", "not a number"},    {"0,0,1e999,1", "not a number"},
      {"10,10,200,80", "not pixels"}, {"-0.1,0,1,1", "outside 0..1"},   {"0.2,0.2,0,1", "no width"},
      {"0.5,0.5,1,1", "not a corner"}};
  for (const auto& [text, cause] : cases) {
    try {
      ADD_FAILURE() << text << " gave " << parse_zones("0,0,1,1;" + text).size() << " zones";
    } catch (const std::invalid_argument& error) {
      const std::string message = error.what();
      EXPECT_NE(message.find('"' + text + '"'), std::string::npos) << message;
      EXPECT_NE(message.find(cause), std::string::npos) << message;
    }
  }
}

TEST(Zones, RectanglesAreDrawnOverAPictureOfAnySize) {
  Frame picture{video(2, 2).mask_format()};
  picture.view().row(0, 1)[0] = 255;
  EXPECT_EQ(sketch(draw_zones(parse_zones("0.75,0,0.25,0.25"), picture, video(8, 4))),
            "......##\n........\n####....\n####....\n");
  const Frame large = draw_zones({}, picture, video(1000, 300));
  EXPECT_EQ(sketch(draw_zones({}, large, video(4, 2))), "....\n##..\n");
}

TEST(Zones, ATinyZoneCoversOnePixel) {
  EXPECT_EQ(sketch(draw_zones(parse_zones("1,1,1e-9,1e-9"), {}, video(2, 2))), "..\n.#\n");
}

TEST(Zones, NoneGiveAnEmptyFrame) { EXPECT_FALSE(draw_zones({}, {}, video(8, 4)).view()); }

TEST(Zones, AColourPictureIsRefused) {
  EXPECT_THROW(static_cast<void>(draw_zones({}, Frame{video(2, 2)}, video(8, 4))), std::invalid_argument);
}

TEST(Zones, MutatedTextIsRefusedOrDrawn) {
  std::mt19937 random{1};
  constexpr std::string_view kLetters{"0011459..,,;-e nif\n\0\xff", 21};
  int drawn = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string text = "0,0,1,0.1;0.5,0.25,0.5,0.75";
    for (auto edits = 1 + (random() % 3); edits > 0; --edits) {
      text.replace(random() % text.size(), random() % 3, random() % 3, kLetters[random() % kLetters.size()]);
    }
    try {
      ASSERT_NE(sketch(draw_zones(parse_zones(text), {}, video(5, 3))).find('#'), std::string::npos) << text;
      ++drawn;
    } catch (const std::invalid_argument& error) {
      ASSERT_TRUE(std::string_view{error.what()}.starts_with("zone")) << text;
    }
  }
  EXPECT_GT(drawn, 1000);
}

}  // namespace
}  // namespace rpca
