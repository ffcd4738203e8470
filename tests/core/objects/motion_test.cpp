#include "rpca/motion.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <random>
#include <set>
#include <string>

namespace rpca {
namespace {

using enum MotionEvent::Kind;
using Ids = std::vector<std::int64_t>;
using Names = std::vector<std::string>;

/// A 200x100 frame, ten times a second, in which a test moves square objects about.
class Yard {
 public:
  explicit Yard(const std::string& regions = "", const std::string& lines = "") {
    settings.regions = regions;
    settings.lines = lines;
    tracker.set_format({&pixel_format("I420"), 200, 100});
  }

  /// For the next frame. The engine had seen a new one for `age` seconds, from `origin`.
  Track& put(std::int64_t id, Point at, int side = 12, double age = 0, std::optional<Point> origin = {}) {
    const auto [place, is_new] = tracks_.try_emplace(id);
    Track& track = place->second;
    if (is_new) track = {{}, id, at, {}, origin.value_or(at), age};
    if (at != track.centroid) track.rest = 0;
    track.centroid = at;
    static_cast<Object&>(track) = {static_cast<int>(at.x) - side / 2, static_cast<int>(at.y) - side / 2, side, side,
                                   side * side / 20000.0};
    return report.tracks.emplace_back(track);
  }

  void step(int frames = 1) {
    for (int i = 0; i < frames; ++i) {
      keep(tracker.update(report, clock(frame++), settings));
      report = {};
      for (auto& [id, track] : tracks_) {
        track.age += 0.1;
        track.rest += 0.1;
      }
    }
  }

  /// One frame at each x.
  void walk(std::int64_t id, const std::vector<double>& xs, double y = 50) {
    for (const double x : xs) {
      put(id, {x, y});
      step();
    }
  }

  void hide(std::int64_t id, int frames) {
    for (int i = 0; i < frames; ++i) {
      report.hidden = {id};
      step();
    }
  }

  void finish() { keep(tracker.finish()); }

  /// [ and ] for motion, ( and ) for an object, _ for a stop, | for a scene change, and a direction's first letter.
  [[nodiscard]] std::string outline() const {
    std::string text;
    for (const MotionEvent& event : events) {
      text += event.kind == kLineCrossed ? name(event.direction)[0] : "[]|(_)"[static_cast<int>(event.kind)];
    }
    return text;
  }

  [[nodiscard]] const MotionEvent& find(MotionEvent::Kind kind, int skip = 0) const {
    for (const MotionEvent& event : events) {
      if (event.kind == kind && skip-- == 0) return event;
    }
    throw std::runtime_error(std::string{name(kind)} + " is not in " + outline());
  }

  Settings settings{.min_duration = 0, .quiet_time = 1};
  std::function<double(int frame)> clock = [](int index) { return index / 10.0; };
  MotionTracker tracker;
  FrameReport report;
  std::vector<MotionEvent> events;
  int frame = 0;

 private:
  void keep(std::span<const MotionEvent> raised) { events.insert(events.end(), raised.begin(), raised.end()); }

  std::map<std::int64_t, Track> tracks_;
};

std::vector<double> steps(double from, double to, int count) {
  std::vector<double> xs(count);
  for (int i = 0; i < count; ++i) xs[i] = from + (to - from) * i / (count - 1);
  return xs;
}

constexpr const char* kGate = "gate: 0.5,0.2 0.5,0.8";

/// The crossings of the gate, which is at x = 100.
std::string crossings(const std::vector<double>& xs, double y = 50) {
  Yard yard{"", kGate};
  yard.walk(1, xs, y);
  yard.finish();
  std::string text = yard.outline();
  std::erase_if(text, [](char letter) { return letter != 'l' && letter != 'r'; });
  return text;
}

TEST(Motion, AnEventRunsFromFirstSightToTheLastFrameWithMotion) {
  Yard yard;
  yard.step(10);
  yard.put(4, {30, 50}, 12, 0.3, Point{15, 50});
  yard.step();
  EXPECT_TRUE(yard.tracker.in_motion());
  yard.walk(4, {35, 40});
  yard.walk(5, {90, 95});
  yard.step(10);
  ASSERT_EQ(yard.outline(), "[(())]");
  const MotionEvent& start = yard.find(kMotionStart);
  EXPECT_EQ(start.time, 0.7);
  EXPECT_DOUBLE_EQ(start.best_time, 1.0);
  EXPECT_EQ(start.ids, Ids{4});
  EXPECT_EQ(start.objects.at(0).x, 24);
  EXPECT_DOUBLE_EQ(start.area, 0.0072);
  const MotionEvent& end = yard.find(kMotionEnd);
  EXPECT_DOUBLE_EQ(end.time, 1.4);
  EXPECT_NEAR(end.duration, 0.7, 1e-9);
  EXPECT_EQ(end.ids, (Ids{4, 5}));
  const MotionEvent& gone = yard.find(kObjectEnd);
  EXPECT_DOUBLE_EQ(gone.time, 1.2);
  EXPECT_NEAR(gone.duration, 0.5, 1e-9);
  ASSERT_EQ(gone.path.size(), 4);
  EXPECT_EQ(gone.path.front(), (PathPoint{start.time, {15, 50}}));
  EXPECT_EQ(gone.path.back(), (PathPoint{1.2, {40, 50}}));
}

TEST(Motion, OneFrameIsEnoughUnlessMinDurationAsksForMore) {
  Yard yard;
  yard.walk(1, {50});
  yard.step(10);
  EXPECT_EQ(yard.outline(), "[()]");
  yard.settings.min_duration = 0.3;
  yard.walk(2, {50, 55, 60});
  yard.step(6);
  EXPECT_EQ(yard.outline(), "[()]");
  yard.walk(3, {50, 55, 60, 65});
  EXPECT_DOUBLE_EQ(yard.find(kMotionStart, 1).time, 2);
}

TEST(Motion, OnlyTheQuietTimeSeparatesEventsAndTheyNeverOverlap) {
  Yard yard;
  yard.walk(1, {50, 55});
  yard.hide(1, 9);
  yard.walk(1, {60});
  yard.hide(1, 10);
  yard.walk(1, {65});
  EXPECT_EQ(yard.outline(), "[(][");
  EXPECT_DOUBLE_EQ(yard.find(kMotionStart, 1).time, 2.2);
  yard.step(10);
  yard.put(2, {20, 20}, 12, 3);
  yard.step();
  EXPECT_DOUBLE_EQ(yard.find(kMotionStart, 2).time, yard.find(kMotionEnd, 1).time);
}

TEST(Motion, WhatLiesStillKeepsNoEventOpenAndRaisesANewOneWhenItMovesOn) {
  Yard yard;
  yard.walk(1, steps(20, 60, 5));
  yard.walk(1, std::vector(50, 60.0));
  ASSERT_EQ(yard.outline(), "[(_]");
  EXPECT_NEAR(yard.find(kObjectStopped).time, 0.4, 1e-9);
  EXPECT_NEAR(yard.find(kMotionEnd).time, 0.4, 1e-9);
  yard.walk(1, std::vector(20, 61.0));
  EXPECT_EQ(yard.outline(), "[(_][]") << "a stir on the spot is no second stop";
  yard.walk(1, std::vector(20, 90.0));
  yard.step();
  EXPECT_EQ(yard.outline(), "[(_][][_])");
  EXPECT_DOUBLE_EQ(yard.find(kMotionStart, 2).time, 7.5);
  EXPECT_EQ(yard.find(kMotionStart, 2).ids, Ids{1});
}

TEST(Motion, TheBestFrameShowsTheObjectLargestAndClearOfTheEdge) {
  Yard yard;
  std::string best;
  for (const auto& [x, side] : {std::pair{6, 12}, {30, 10}, {60, 20}, {90, 16}, {185, 30}}) {
    yard.put(1, {1.0 * x, 50}, side);
    yard.step();
    best += yard.tracker.at_best_frame() ? '*' : '.';
  }
  yard.finish();
  EXPECT_EQ(best, "***..");
  for (const MotionEvent::Kind kind : {kMotionEnd, kObjectEnd}) {
    EXPECT_DOUBLE_EQ(yard.find(kind).best_time, 0.2);
    EXPECT_EQ(yard.find(kind).objects.at(0).width, 20);
  }
}

TEST(Motion, ASceneChangeEndsTheObjectsThatItCutsShort) {
  Yard yard;
  yard.walk(1, {50, 55});
  yard.report.scene_change = true;
  yard.step(10);
  EXPECT_EQ(yard.outline(), "[()|]");
  EXPECT_DOUBLE_EQ(yard.find(kSceneChange).time, 0.2);
}

TEST(Motion, OnlyObjectsInRegionsRaiseEventsAndTheyNameThem) {
  Yard yard{"door: 0.6,0 0.7,0 0.7,0.7 0.6,0.7; hall: 0.7,0 0.8,0 0.8,0.7 0.7,0.7", kGate};
  yard.walk(1, steps(10, 190, 19), 75);
  yard.step();
  EXPECT_EQ(yard.outline(), "");
  yard.walk(2, steps(5, 195, 39));
  yard.walk(2, steps(195, 170, 10));
  EXPECT_EQ(yard.outline(), "[(r]");
  yard.finish();
  EXPECT_DOUBLE_EQ(yard.find(kMotionStart).time, 4.3);
  EXPECT_EQ(yard.find(kMotionStart).regions, Names{"door"});
  EXPECT_EQ(yard.find(kObjectStart).regions, Names{"door"});
  EXPECT_EQ(yard.find(kMotionEnd).regions, (Names{"door", "hall"}));
  EXPECT_EQ(yard.find(kObjectEnd).regions, (Names{"door", "hall"}));
}

TEST(Crossings, EachRealOneCountsOnceWithItsDirection) {
  EXPECT_EQ(crossings({80, 95, 101, 120, 99, 80, 150}), "rlr");
  EXPECT_EQ(crossings({80, 99, 103, 97, 104, 96, 100, 102, 120}), "r");
  EXPECT_EQ(crossings({80, 99, 103, 97, 104, 80}), "");
  EXPECT_EQ(crossings({98, 102, 98, 102}), "");
  EXPECT_EQ(crossings({80, 90, 102}), "r") << "it ends just past the line";
  EXPECT_EQ(crossings({80, 120}, 90), "") << "it goes round the end";
}

TEST(Crossings, HaveTheTimeOfTheFirstFramePastTheLineWhicheverWayThatWasDrawn) {
  for (const char* line : {"road: 0,0.5 1,0.6", "road: 1,0.6 0,0.5"}) {
    Yard yard{"", line};
    for (const double y : {20, 50, 56, 58, 80, 20}) yard.walk(1, {100}, y);
    EXPECT_EQ(yard.outline(), "[(du");
    EXPECT_DOUBLE_EQ(yard.find(kLineCrossed).time, 0.2);
    EXPECT_EQ(yard.find(kLineCrossed).line, "road");
  }
}

TEST(Crossings, CountBeforeTheFirstReportBeforeMinDurationAndWhileHidden) {
  Yard yard{"", kGate};
  yard.settings.min_duration = 0.5;
  yard.put(1, {120, 50}, 12, 0.2, Point{80, 50});
  yard.step();
  yard.walk(1, {125, 130, 135});
  yard.hide(1, 3);
  yard.walk(1, {60});
  EXPECT_EQ(yard.outline(), "[(rl");
}

TEST(Crossings, LinesMayChangeWhileAnObjectIsOnOne) {
  Yard yard{"", std::string{"a: 0,0 0,1;"} + kGate};
  yard.walk(1, {80, 101});
  yard.settings.lines = "new: 0.7,0 0.7,1";
  yard.walk(1, {120, 160});
  yard.finish();
  EXPECT_EQ(yard.outline(), "[(r)]");
  EXPECT_EQ(yard.find(kLineCrossed).line, "new");
}

TEST(Crossings, OfARandomWalkAlternateAndAddUpToWhereItEnds) {
  std::mt19937 random{3};
  std::normal_distribution<double> stride{0, 4};
  std::size_t total = 0;
  for (int round = 0; round < 200; ++round) {
    std::vector<double> xs{80};
    while (xs.size() < 200) xs.push_back(xs.back() + stride(random));
    const std::string seen = crossings(xs);
    for (std::size_t i = 0; i < seen.size(); ++i) ASSERT_EQ(seen[i], i % 2 == 0 ? 'r' : 'l');
    ASSERT_EQ(seen.size() % 2 == 1, xs.back() > 100);
    total += seen.size();
  }
  EXPECT_GT(total, 200);
}

TEST(Motion, PathsAndListsOfIdsAreBoundedAndAPathKeepsItsShape) {
  Yard yard;
  for (int i = 0; i < 3000; ++i) {
    yard.put(1, {100 + 40 * std::cos(i / 200.0), 50 + 40 * std::sin(i / 200.0)});
    yard.put(2 + i, {20, 20});
    yard.step();
  }
  yard.finish();
  EXPECT_EQ(yard.find(kMotionEnd).ids.size(), MotionEvent::kMostIds);
  const std::vector<PathPoint>& path = yard.find(kObjectEnd, 2999).path;
  ASSERT_GE(path.size(), MotionEvent::kMostPathPoints / 2);
  ASSERT_LE(path.size(), MotionEvent::kMostPathPoints);
  EXPECT_DOUBLE_EQ(path.front().time, 0);
  EXPECT_DOUBLE_EQ(path.back().time, 299.9);
  for (std::size_t i = 1; i < path.size(); ++i) EXPECT_LT(path[i].time - path[i - 1].time, 12);
}

TEST(Motion, AJumpOfTheClockDoesNotSplitAnEvent) {
  for (const double jump : {60.0, -60.0}) {
    Yard yard;
    yard.clock = [jump](int frame) { return frame / 10.0 + (frame >= 5 ? jump : 0); };
    yard.walk(1, steps(10, 50, 5));
    yard.hide(1, 1);
    yard.walk(1, {70, 80, 90});
    yard.finish();
    EXPECT_EQ(yard.outline(), "[()]");
    EXPECT_NEAR(yard.find(kMotionEnd).duration, 0.8, 1e-9);
  }
}

TEST(Motion, WorksWithoutTimes) {
  for (const double time : {std::nan(""), 7.0}) {
    Yard yard;
    yard.clock = [time](int) { return time; };
    for (const int id : {1, 2}) {
      yard.walk(id, steps(10, 100, 10));
      yard.step(40);
    }
    EXPECT_EQ(yard.outline(), "[()][()]");
  }
}

TEST(Motion, EveryStartGetsOneEndWhateverComes) {
  std::mt19937 random{1};
  Yard yard{"0,0 0.8,0 0.8,1 0,1", kGate};
  yard.clock = [&](int frame) {
    const std::array<double, 4> odd{NAN, INFINITY, -1e9, 1e300};
    return random() % 20 == 0 ? odd[random() % odd.size()] : frame / 10.0;
  };
  for (int id = 1; id < 500; ++id) {
    yard.settings.min_duration = random() % 2 == 0 ? 0 : 0.5;
    for (auto legs = random() % 4; legs > 0; --legs) {
      yard.walk(id, std::vector(random() % 15, static_cast<double>(random() % 200)));
      yard.hide(id, static_cast<int>(random() % 15));
    }
  }
  yard.finish();
  int open_motions = 0;
  std::set<std::int64_t> open_objects;
  for (const MotionEvent& event : yard.events) {
    ASSERT_TRUE(std::isfinite(event.time) && std::isfinite(event.duration) && event.duration >= 0);
    open_motions += event.kind == kMotionStart ? 1 : 0;
    open_motions -= event.kind == kMotionEnd ? 1 : 0;
    ASSERT_TRUE(open_motions == 0 || open_motions == 1);
    if (event.kind == kMotionStart || event.kind == kMotionEnd) continue;
    const std::int64_t id = event.objects.at(0).id;
    ASSERT_EQ(open_objects.insert(id).second, event.kind == kObjectStart);
    ASSERT_TRUE(event.kind != kObjectStart || open_motions == 1);
    if (event.kind == kObjectEnd) open_objects.erase(id);
  }
  EXPECT_GT(yard.events.size(), 1000);
  EXPECT_EQ(open_motions, 0);
  EXPECT_TRUE(open_objects.empty());
}

}  // namespace
}  // namespace rpca
