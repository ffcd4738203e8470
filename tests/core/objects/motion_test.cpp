#include "rpca/motion.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>
#include <string>

namespace rpca {
namespace {

using Kind = MotionEvent::Kind;
using Clock = std::function<double(int frame)>;

/// '.' is still, 'o' an object, 'O' a larger one, ',' a speck, '!' a flash and 'C' a cut.
FrameReport report_for(char letter) {
  FrameReport report{.objects = {}, .reliable = letter != '!' && letter != 'C', .scene_change = letter == 'C'};
  if (letter == 'O' || letter == '!') report.objects.push_back({40, 20, 30, 60, 0.2});
  if (letter == 'o') report.objects.push_back({10, 20, 10, 30, 0.02});
  if (letter != '.') report.objects.push_back({0, 0, 1, 1, 0.0001});
  return report;
}

double ten_a_second(int frame) { return frame / 10.0; }

std::vector<MotionEvent> track(std::string_view script, const Clock& clock = ten_a_second) {
  const Settings settings{.min_area = 0.001, .min_duration = 0.3, .quiet_time = 1};
  MotionTracker tracker;
  std::vector<MotionEvent> events;
  const auto keep = [&](auto raised) { events.insert(events.end(), raised.begin(), raised.end()); };
  for (int frame = 0; const char letter : script) keep(tracker.update(report_for(letter), clock(frame++), settings));
  keep(tracker.finish());
  EXPECT_FALSE(tracker.in_motion());
  return events;
}

/// '[' for a start, ']' for an end, '|' for a scene change.
std::string outline(std::string_view script, const Clock& clock = ten_a_second) {
  std::string text;
  for (const MotionEvent& event : track(script, clock)) text += "[]|"[static_cast<int>(event.kind)];
  return text;
}

TEST(Motion, AnEventRunsFromTheFirstFrameWithMotionToTheLast) {
  const auto events = track("..ooooO..oo............");
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(name(events[0].kind), "motion-start");
  EXPECT_DOUBLE_EQ(events[0].time, 0.2);
  EXPECT_DOUBLE_EQ(events[0].area, 0.02);
  ASSERT_EQ(events[0].objects.size(), 1);
  EXPECT_EQ(events[0].objects[0].x, 10);
  EXPECT_EQ(name(events[1].kind), "motion-end");
  EXPECT_DOUBLE_EQ(events[1].time, 1.0);
  EXPECT_NEAR(events[1].duration, 0.8, 1e-9);
  EXPECT_DOUBLE_EQ(events[1].area, 0.2);
}

TEST(Motion, SpecksBlipsAndFlashesRaiseNothing) {
  EXPECT_EQ(outline(",,,,,,,,,,,,"), "");
  EXPECT_EQ(outline("..ooo.....ooo....o.o.o.o.o.o.o."), "");
  EXPECT_EQ(outline("..!!!!!!!!!!.."), "");
  EXPECT_EQ(outline("..ooo!ooo.."), "");
}

TEST(Motion, OneMissedFrameDoesNotHideAnObject) { EXPECT_EQ(outline("..ooo.ooo.."), "[]"); }

TEST(Motion, OnlyTheQuietTimeSeparatesEvents) {
  EXPECT_EQ(outline("oooo.........oooo"), "[]");
  EXPECT_EQ(outline("oooo..........oooo"), "[][]");
  EXPECT_EQ(outline("oooo!!!oooo"), "[]");
}

TEST(Motion, ACutIsASceneChangeAndNoMotion) {
  const auto events = track("...C!!....");
  ASSERT_EQ(events.size(), 1);
  EXPECT_EQ(name(events[0].kind), "scene-change");
  EXPECT_DOUBLE_EQ(events[0].time, 0.3);
}

TEST(Motion, ZeroDurationsReportASingleFrame) {
  MotionTracker tracker;
  const Settings settings{.min_duration = 0, .quiet_time = 0};
  EXPECT_EQ(tracker.update(report_for('o'), 0, settings).size(), 1);
  EXPECT_TRUE(tracker.in_motion());
  EXPECT_EQ(tracker.update(report_for('.'), 0.1, settings).size(), 1);
  EXPECT_TRUE(tracker.finish().empty());
}

TEST(Motion, AJumpOfTheClockNeitherMakesNorSplitsAnEvent) {
  for (const double jump : {60.0, -60.0}) {
    const auto clock = [jump](int frame) { return ten_a_second(frame) + (frame >= 5 ? jump : 0); };
    EXPECT_EQ(outline("....oo......", clock), "");
    const auto events = track("ooooo.ooo", clock);
    ASSERT_EQ(events.size(), 2);
    EXPECT_NEAR(events[1].duration, 0.8, 1e-9);
  }
}

TEST(Motion, WorksWithoutTimesAndAtAnyFrameRate) {
  const std::string script = std::string(20, 'o') + std::string(40, '.') + std::string(20, 'o');
  EXPECT_EQ(outline(script, [](int) { return NAN; }), "[][]");
  EXPECT_EQ(outline(script, [](int) { return 7.0; }), "[][]");
  EXPECT_EQ(outline(script, [](int frame) { return frame / 1000.0; }), "");
  EXPECT_EQ(outline("...oo.oo", [](int frame) { return frame * 10.0; }), "[][]");
}

TEST(Motion, StartsAndEndsAlternateWhateverComes) {
  std::mt19937 random{1};
  const auto clock = [&](int frame) {
    const std::array<double, 4> odd{NAN, INFINITY, -1e9, 1e300};
    return random() % 20 == 0 ? odd[random() % odd.size()] : ten_a_second(frame);
  };
  std::string script;
  while (script.size() < 20000) script.append(random() % 15, "..oO,!C"[random() % 7]);
  int starts = 0;
  int ends = 0;
  for (const MotionEvent& event : track(script, clock)) {
    starts += event.kind == Kind::kMotionStart ? 1 : 0;
    ends += event.kind == Kind::kMotionEnd ? 1 : 0;
    ASSERT_TRUE(starts == ends || starts == ends + 1);
    ASSERT_TRUE(std::isfinite(event.time));
    ASSERT_GE(event.duration, 0);
  }
  EXPECT_GT(starts, 100);
  EXPECT_EQ(starts, ends);
}

}  // namespace
}  // namespace rpca
