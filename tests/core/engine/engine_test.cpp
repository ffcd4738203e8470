// The engine's contract: outputs, formats, time, threads, lookahead and snapshots.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <stdexcept>
#include <thread>

#include "core/engine/playback.hpp"
#include "rpca/options.hpp"

namespace rpca::test {
namespace {

int value_at(const Frame& frame, int index, int x, int y) {
  const PixelFormat& pixel = *frame.format().pixel;
  const Component& c = pixel.components[index];
  std::uint16_t value = 0;
  std::memcpy(
      &value,
      frame.view().row(c.plane, y >> c.shift_y) + (c.offset + (x >> c.shift_x) * c.step) * pixel.element_bytes(),
      pixel.element_bytes());
  return value;
}

// How many values of the foreground and the residual do not follow from the frame, the background and the mask.
int count_inconsistent(const Frame& frame, const Split& split, int step) {
  const VideoFormat& format = frame.format();
  const PixelFormat& pixel = *format.pixel;
  const int middle = 1 << (pixel.bits - 1);
  int wrong = 0;
  for (int c = 0; c < pixel.component_count(); ++c) {
    const int yuv_black = c > 0 ? middle : format.full_range ? 0 : middle / 8;
    for (int y = 0; y < format.height; y += step << pixel.components[c].shift_y) {
      for (int x = 0; x < format.width; x += 1 << pixel.components[c].shift_x) {
        const int mask = value_at(split.mask, 0, x, y);
        const int value = value_at(frame, c, x, y);
        wrong += mask != 0 && mask != 255;
        wrong += value_at(split.foreground, c, x, y) != (mask != 0                          ? value
                                                         : pixel.model == ColourModel::kYuv ? yuv_black
                                                                                            : 0);
        wrong += value_at(split.residual, c, x, y) !=
                 std::clamp(value - value_at(split.background, c, x, y) + middle, 0, 2 * middle - 1);
      }
    }
  }
  for (const Frame* output : {&split.background, &split.foreground, &split.residual}) {
    for (int x = 0; x < format.width && pixel.filler >= 0; ++x)
      wrong += output->view().row(0, format.height / 2)[4 * x + pixel.filler] != 255;
  }
  return wrong;
}

bool same_split(const Split& a, const Split& b) {
  return identical(a.background, b.background) && identical(a.foreground, b.foreground) && identical(a.mask, b.mask) &&
         identical(a.residual, b.residual);
}

TEST(Formats, EachGivesTheSameSeparationAndOutputsThatAgree) {
  // The second size has cells of 2x2 pixels, and both leave partial cells and chroma samples.
  for (const auto& [width, height] : {std::pair{161, 121}, {481, 303}}) {
    for (const PixelFormat& pixel : pixel_formats()) {
      Playback play{{.width = width,
                     .height = height,
                     .pixel = pixel.name,
                     .fps = 5,
                     .actors = {crossing(1, 3)},
                     .lights = {{.rise = {1, 2}, .gain = 0.8}}}};
      EXPECT_GT(play.until(2.2).score({}).f(), 0.93) << pixel.name << " " << width;
      EXPECT_LT(play.background_error().mean, 1.5) << pixel.name << " " << width;
      EXPECT_EQ(count_inconsistent(play.scene.frame(10), play.last, 5), 0) << pixel.name << " " << width;
    }
  }
}

TEST(Formats, ShakenOutputsAgreeToo) {
  for (const char* pixel : {"I420", "NV12", "YUY2", "BGRx", "GRAY16_LE"}) {
    Playback play{{.width = 481, .height = 303, .pixel = pixel, .fps = 5, .actors = {crossing(1, 3)}, .shake = 0.02}};
    EXPECT_GT(play.until(2.2).score({1}).f(), 0.85) << pixel;
    EXPECT_EQ(count_inconsistent(play.scene.frame(10), play.last, 5), 0) << pixel;
  }
}

TEST(Formats, SixteenBitGreyMayUseAnyPartOfItsRange) {
  const SyntheticScene scene{{.pixel = "GRAY16_LE", .fps = 10, .actors = {crossing(2, 4, 0.5, {.contrast = 120})}}};
  for (const auto& [shift, floor] : {std::pair{4, 0}, {6, 0}, {7, 30000}}) {
    Engine engine{scene.format(), {}};
    Split split{scene.format()};
    MaskScore score;
    for (int i = 0; i < 40; ++i) {
      Frame frame = scene.frame(i);
      for (int y = 0; y < 120; ++y) {
        auto* row = reinterpret_cast<std::uint16_t*>(frame.view().row(0, y));
        for (int x = 0; x < 160; ++x) row[x] = floor + (row[x] >> shift);
      }
      engine.split(frame.view(), scene.time(i), split.outputs());
      score += score_mask(split.mask, scene.mask(i));
    }
    EXPECT_GT(score.f(), 0.93) << shift;
    EXPECT_NEAR(value_at(split.background, 0, 80, 10), floor + (value_at(scene.background(0), 0, 80, 10) >> shift),
                800 >> shift);
  }
}

TEST(Formats, AStillPictureIsItsOwnBackgroundAtAnySize) {
  std::mt19937 random{1};
  for (int trial = 0; trial < 100; ++trial) {
    const PixelFormat& pixel = pixel_formats()[random() % pixel_formats().size()];
    const auto side = [&] { return static_cast<int>(1 + random() % (trial % 2 == 0 ? 4 : 90)); };
    const VideoFormat format{&pixel, side(), side(), true};
    Frame frame{format};
    for (int plane = 0; plane < pixel.plane_count() && trial % 5 != 0; ++plane) {
      for (int y = 0; y < format.plane_rows(plane); ++y) {
        for (int i = 0; i < format.plane_row_bytes(plane); ++i)
          frame.view().row(plane, y)[i] = random() % (pixel.bits == 10 && i % 2 == 1 ? 4 : 256);
      }
    }
    Engine engine{format, {}};
    Split split{format};
    for (int i = 0; i < 8; ++i) engine.split(frame.view(), i, split.outputs());
    int worst = 0;
    for (int y = 0; y < format.height; ++y) {
      for (int x = 0; x < format.width; ++x)
        worst = std::max(worst, std::abs(value_at(split.background, 0, x, y) - value_at(frame, 0, x, y)));
    }
    EXPECT_LE(worst, 1 << (pixel.bits - 8)) << pixel.name << " " << format.width << "x" << format.height;
    EXPECT_EQ(coverage(split.mask), 0);
  }
}

TEST(Outputs, AreTheSameWhicheverOthersAreTakenAndWithAnyNumberOfThreads) {
  const Script script{.width = 1280,
                      .height = 720,
                      .fps = 10,
                      .actors = {crossing(0, 3)},
                      .lights = {{.rise = {1, 1}, .gain = 1.4, .radius = 0.3}}};
  Settings one_thread;
  one_thread.threads = 1;
  Playback all{script};
  Engine single{all.scene.format(), one_thread};
  Engine mask_only{all.scene.format(), {}};
  Split split{all.scene.format()};
  Frame mask{all.scene.format().mask_format()};
  for (int i = 0; i < 25; ++i) {
    const Frame frame = all.scene.frame(i);
    all.engine.split(frame.view(), i / 10.0, all.last.outputs());
    single.split(frame.view(), i / 10.0, split.outputs());
    mask_only.split(frame.view(), i / 10.0, {.background = {}, .foreground = {}, .mask = mask.view(), .residual = {}});
    ASSERT_TRUE(same_split(all.last, split)) << i;
    ASSERT_TRUE(identical(all.last.mask, mask)) << i;
  }
  EXPECT_GT(single.stats().solves, 2);
}

TEST(Outputs, OutlinesAreFinerThanTheGrid) {
  Playback play{{.width = 1920,
                 .height = 1080,
                 .fps = 5,
                 .actors = {crossing(0.6, 1.6, 0.5, {.width = 0.05, .height = 0.1, .contrast = 100, .round = true})}}};
  EXPECT_GT(play.until(1.6).score({}).f(), 0.99);
}

TEST(Report, GivesEachObjectsBoxLargestFirst) {
  Playback play{{.width = 640,
                 .height = 480,
                 .fps = 5,
                 .actors = {{.path = {{0, 0.2, 0.5}}, .width = 0.1, .height = 0.1, .present = {2}},
                            {.path = {{0, 0.7, 0.5}}, .width = 0.2, .height = 0.4, .present = {2}}}}};
  const FrameReport& report = play.until(3).reports.back();
  ASSERT_EQ(report.objects.size(), 2);
  EXPECT_NEAR(report.objects[0].x, 384, 4);
  EXPECT_NEAR(report.objects[0].y, 144, 4);
  EXPECT_NEAR(report.objects[0].width, 128, 6);
  EXPECT_NEAR(report.objects[0].height, 192, 6);
  EXPECT_NEAR(report.objects[1].area, 0.01, 0.002);
  EXPECT_NEAR(report.coverage, 0.09, 0.005);
  EXPECT_TRUE(report.reliable);
  EXPECT_FALSE(play.reports.front().reliable);
}

TEST(Zones, AreNeverForeground) {
  Playback play{{.width = 642, .height = 482, .fps = 5, .actors = {{.width = 0.4, .present = {1}}}}};
  Frame left_half{{&pixel_format("GRAY8"), 2, 1, true}};
  left_half.view().row(0, 0)[0] = 200;
  play.engine.ignore(left_half);
  EXPECT_NEAR(play.until(2).score({1}).recall(), 0.5, 0.02);
  EXPECT_EQ(value_at(play.last.mask, 0, 320, 240), 0);
  EXPECT_EQ(value_at(play.last.mask, 0, 321, 240), 255);
  play.engine.ignore({});
  EXPECT_GT(play.until(3).score({2}).recall(), 0.95);
}

TEST(Methods, EachDrivesTheStreamAndSoDoesASolveOnEveryPixel) {
  const Script script{
      .width = 96, .height = 72, .fps = 5, .actors = {crossing(2, 5)}, .lights = {{.rise = {1, 5}, .gain = 0.7}}};
  const auto check = [&](const char* option, std::string_view value) {
    Settings settings;
    set_option(settings, *std::ranges::find(options(), std::string_view{option}, &Option::name), value);
    Playback play{script, settings};
    EXPECT_GT(play.until(5).score({}).f(), 0.9) << value;
    EXPECT_LT(play.background_error().mean, 1.5) << value;
    EXPECT_GT(play.engine.stats().solves, 2) << value;
  };
  for (const char* method : {"arpca", "rpca", "rpom", "pssv", "rpcag", "pcps", "lrr"}) check("method", method);
  check("sketch-pixels", "0");
  check("sketch-pixels", "1");
  check("window", "2");
}

TEST(Window, SpansTheHistoryAtAnyFrameRate) {
  for (const double fps : {0.1, 7.0, 1000.0}) {
    Settings settings;
    settings.history = fps < 100 ? 20 : 2;
    Playback play{{.width = 16, .height = 16, .fps = fps}, settings};
    const Snapshot snapshot = play.until(std::max(2.5 * settings.history, 40 / fps)).engine.snapshot();
    ASSERT_EQ(snapshot.samples.size(), settings.window) << fps;
    const double span = std::max(settings.history, settings.window / fps);
    EXPECT_NEAR(snapshot.samples.front().age, span, 0.25 * span) << fps;
  }
}

TEST(Time, MayBeMissingRepeatedBackwardsOrFullOfHoles) {
  const SyntheticScene scene{{.actors = {stopping({1, 2})}}};
  const std::vector<std::function<double(int)>> clocks{[](int) { return std::nan(""); },
                                                       [](int) { return 7.0; },
                                                       [](int i) { return -i / 25.0; },
                                                       [](int i) { return 36000 + i % 30 / 25.0; },
                                                       [](int i) { return i / 25.0 + (i > 60 ? 600 : 0); },
                                                       [](int i) { return i / 25.0 + (i > 0 ? 600 : 0); }};
  for (std::size_t kind = 0; kind < clocks.size(); ++kind) {
    Engine engine{scene.format(), {}};
    Split split{scene.format()};
    for (int i = 0; i < 100; ++i) engine.split(scene.frame(i).view(), clocks[kind](i), split.outputs());
    EXPECT_GT(score_mask(split.mask, scene.mask(99)).f(), 0.9) << kind;
    EXPECT_GT(engine.stats().samples, 10) << kind;
  }
}

TEST(Preview, MakesTheFirstFrameRight) {
  // One is there at the start and leaves; the other comes later and stays for most of the window.
  Playback play{
      {.fps = 10, .actors = {{.path = {{3, 0.2, 0.5}, {5, -0.2, 0.5}}}, {.path = {{0, 0.7, 0.5}}, .present = {4}}}}};
  EXPECT_GT(play.preview(20).until(0.1).score({}).f(), 0.9);
  EXPECT_LT(play.background_error().share, 0.002);
  EXPECT_GT(play.until(25).score({}).f(), 0.9);
}

TEST(Preview, IsNotMisledByACutThatComesLater) {
  Playback play{{.fps = 10, .actors = {crossing(0, 3)}, .cuts = {4}}};
  EXPECT_GT(play.preview(20).until(4).score({}).f(), 0.9);
  EXPECT_LT(play.until(8).worst_extra({6}), 0.003);
}

TEST(Preview, KeepsTheWindowAheadOfTheFrames) {
  Playback play{{.fps = 10, .actors = {crossing(6, 9)}, .lights = {{.rise = {11, 11}, .gain = 0.8}}}};
  play.preview(2);
  for (int i = 0; i < 105; ++i) {
    play.engine.preview(play.scene.frame(i + 20).view(), play.scene.time(i + 20));
    play.until(play.scene.time(i + 1));
  }
  EXPECT_GT(play.score({}).f(), 0.9);
  EXPECT_LT(picture_error(play.engine.snapshot().samples.back().picture, play.scene.background(120)).mean, 3);
}

TEST(Snapshots, LetANewEngineStartWithoutWarmUp) {
  const Snapshot snapshot = Playback({.fps = 10, .water = 15}).until(12).engine.snapshot();
  Playback play{{.fps = 10, .actors = {{.path = {{0, 0.5, 0.25}}}}, .water = 15}};
  play.engine.restore(snapshot);
  EXPECT_GT(play.until(0.1).score({}).f(), 0.9);
  EXPECT_TRUE(play.reports.front().reliable);
  EXPECT_GT(play.until(10).score({}).f(), 0.9);
}

TEST(Snapshots, OfAnotherSizeAreRefusedAndTheModelIsKept) {
  Playback play{{.fps = 5}};
  const int samples = play.until(2).engine.stats().samples;
  EXPECT_THROW(play.engine.restore(Playback({.width = 80}).until(0.1).engine.snapshot()), std::invalid_argument);
  EXPECT_THROW(play.engine.restore({play.scene.format(), {}}), std::invalid_argument);
  EXPECT_EQ(play.engine.stats().samples, samples);
}

TEST(Freeze, LeavesTheModelAsItIs) {
  Settings settings;
  settings.hold = 1;
  Playback play{{.fps = 10, .actors = {{.present = {3}}}, .cuts = {8}}, settings};
  settings.freeze = true;
  play.until(2).engine.adjust(settings);
  const Snapshot before = play.engine.snapshot();
  EXPECT_GT(play.until(8).score({3}).f(), 0.9);
  const Snapshot after = play.until(12).engine.snapshot();
  ASSERT_EQ(after.samples.size(), before.samples.size());
  for (std::size_t i = 0; i < after.samples.size(); ++i)
    EXPECT_TRUE(identical(after.samples[i].picture, before.samples[i].picture));
}

TEST(Live, UpdatesComeWhenTheyAreReadyAndSurviveACancel) {
  for (const int threads : {1, 2}) {
    Settings settings;
    settings.threads = threads;
    Playback play{{.actors = {crossing(2, 4)}}, settings, Pacing::kLive};
    play.until(1).engine.cancel();
    for (double time = 1; time < 4 || (play.engine.stats().solves < 3 && time < 600); time += 0.2) {
      play.until(time);
      std::this_thread::sleep_for(std::chrono::milliseconds{2});
    }
    EXPECT_GE(play.engine.stats().solves, 3);
    EXPECT_GT(play.score({}).f(), 0.9);
  }
}

TEST(Limits, AreRefusedWithTheFigureAndTheRemedy) {
  const auto refusal = [](int side, int window) -> std::string {
    Settings settings;
    settings.window = window;
    settings.sketch_pixels = 0;
    try {
      const Engine engine{{&pixel_format("Y444_16LE"), side, side, true}, settings};
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return {};
  };
  EXPECT_NE(refusal(20000, 32).find("scale the video down"), std::string::npos);
  EXPECT_NE(refusal(8192, 1024).find("GB, but this machine has"), std::string::npos);
  EXPECT_NE(refusal(64, 1).find("window"), std::string::npos);
  EXPECT_EQ(refusal(64, 32), "");
}

}  // namespace
}  // namespace rpca::test
