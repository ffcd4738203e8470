// What a session adds to an engine: look-ahead, a change of size, zones, events and model files.
#include "rpca/session.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <functional>
#include <stdexcept>

#include "core/engine/playback.hpp"
#include "rpca/model_file.hpp"

namespace rpca::test {
namespace {

Settings settings_with(const std::function<void(Settings&)>& change) {
  Settings settings;
  change(settings);
  return settings;
}

int previews_wanted(const Settings& settings, Feed feed, const std::function<double(int)>& time_of) {
  const Frame frame{feed.format};
  Session session{settings};
  session.begin(feed);
  int count = 0;
  for (; session.wants_preview(); ++count) session.preview(frame.view(), time_of(count));
  return count;
}

VideoFormat tiny_format() { return {&pixel_format("GRAY8"), 16, 16, true}; }

class SessionFiles : public testing::Test {
 protected:
  ~SessionFiles() override { std::filesystem::remove(path); }

  const std::string path =
      testing::TempDir() + "session-" + testing::UnitTest::GetInstance()->current_test_info()->name() + ".model";
};

TEST(Session, WantsLookaheadSecondsOfPreviewsThoughTimesAreRounded) {
  const Settings settings = settings_with([](Settings& s) { s.lookahead = 1; });
  EXPECT_EQ(previews_wanted({}, {tiny_format()}, [](int i) { return i / 30.0; }), 0);
  EXPECT_EQ(previews_wanted(settings, {tiny_format()}, [](int i) { return i / 30.0; }), 31);
  EXPECT_EQ(previews_wanted(settings, {tiny_format()}, [](int i) { return i / 30.0 - (i == 30 ? 0.001 : 0); }), 31);
  EXPECT_EQ(previews_wanted(settings, {tiny_format()}, [](int) { return std::nan(""); }), 26);
  EXPECT_DOUBLE_EQ(longest_delay(1, 0.3), 1.2);
}

TEST(Session, FirstLearningSkipsPausesAndTakesAWindowOfATimeLapse) {
  const Feed feed{.format = tiny_format(), .learns_first = true};
  EXPECT_EQ(previews_wanted({}, feed, [](int i) { return i / 10.0; }), 201);
  EXPECT_NEAR(previews_wanted({}, feed, [](int i) { return i / 10.0 + (i > 50 ? 600 : 0); }), 201, 1);
  EXPECT_EQ(previews_wanted({}, feed, [](int i) { return i * 60.0; }), Settings{}.window);
}

TEST(Session, RefusesALookaheadThatCannotFitUnlessNoFrameIsHeld) {
  const Settings settings = settings_with([](Settings& s) { s.lookahead = 600; });
  const Frame frame{{&pixel_format("GRAY8"), 1000, 1000, true}};
  for (const bool holds_frames : {true, false}) {
    Session session{settings};
    session.begin({.format = frame.format(), .interval = 1e-6, .holds_frames = holds_frames});
    session.preview(frame.view(), 0);
    if (holds_frames) {
      EXPECT_THROW(session.preview(frame.view(), 1e-6), std::invalid_argument);
    } else {
      EXPECT_NO_THROW(session.preview(frame.view(), 1e-6));
    }
  }
}

TEST(Session, ANewSizeEndsTheOpenEventAndKeepsTheZones) {
  Session session{settings_with([](Settings& s) { s.zones = "0,0,0.5,1"; })};
  std::vector<std::string_view> events;
  for (const int width : {160, 200}) {
    const SyntheticScene scene{
        {.width = width,
         .fps = 10,
         .actors = {{.path = {{3, 0.5, 0.2}, {4, 0.5, 0.8}}, .width = 0.4, .contrast = -75, .present = {3}}}}};
    ASSERT_FALSE(session.fits(scene.format()));
    for (const MotionEvent& event : session.begin({scene.format()})) events.push_back(name(event.kind));
    Split split{scene.format()};
    for (int i = 0; i < 40; ++i) {
      const auto result = session.split(scene.frame(i).view(), scene.time(i), split.outputs());
      for (const MotionEvent& event : result.events) events.push_back(name(event.kind));
    }
    EXPECT_NEAR(score_mask(split.mask, scene.mask(39)).recall(), 0.5, 0.03) << width;
  }
  EXPECT_EQ(events, (std::vector<std::string_view>{"motion-start", "object-start", "object-end", "motion-end",
                                                   "motion-start", "object-start"}));
}

TEST(Session, UnusableZonesLeaveTheOldOnesAndTheOtherChangesStand) {
  Session session{settings_with([](Settings& s) { s.zones = "0,0,0.5,1"; })};
  session.begin({tiny_format()});
  EXPECT_THROW(session.adjust(settings_with([](Settings& s) {
    s.zones = "left half";
    s.hold = 5;
    s.window = 3;
  })),
               std::invalid_argument);
  EXPECT_EQ(session.settings().zones, "0,0,0.5,1");
  EXPECT_EQ(session.settings().hold, 5);
  EXPECT_EQ(session.settings().window, Settings{}.window);
}

TEST_F(SessionFiles, OneFileForLoadingAndSavingIsMadeByTheFirstRunAndSparesTheNextItsLearning) {
  const SyntheticScene scene{{.fps = 5}};
  const Settings settings = settings_with([&](Settings& s) { s.load_model = s.save_model = path; });
  for (const bool first_run : {true, false}) {
    Session session{settings};
    EXPECT_FALSE(session.save().get());
    session.begin({.format = scene.format(), .learns_first = true});
    EXPECT_EQ(session.wants_preview(), first_run);
    EXPECT_EQ(session.split(scene.frame(0).view(), 0, {}).report.reliable, !first_run);
    EXPECT_TRUE(session.save().get());
  }
}

TEST_F(SessionFiles, SavesComeEveryIntervalAndAreLogged) {
  const SyntheticScene scene{{.fps = 5}};
  int saves = 0;
  {
    Session session{settings_with([&](Settings& s) {
                      s.save_model = path;
                      s.save_interval = 2;
                    }),
                    {.log = [&](std::string_view line) { saves += line.find("saving") != line.npos ? 1 : 0; }}};
    session.begin({scene.format()});
    for (int i = 0; i < scene.index(4.5); ++i) session.split(scene.frame(i).view(), scene.time(i), {});
  }
  EXPECT_GE(saves, 1);
  EXPECT_LE(saves, 2);
  EXPECT_GT(load_model(path, scene.format()).samples.size(), 3);
}

}  // namespace
}  // namespace rpca::test
