// The model stays on the scene while the camera moves.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <opencv2/imgproc.hpp>

#include "core/engine/playback.hpp"
#include "core/engine/studio.hpp"
#include "rpca/session.hpp"
#include "support/planes.hpp"
#include "video/homography.hpp"

namespace rpca::test {
namespace {

const cv::Size kLens{240, 176};

// Where a camera points: how far from the middle of the land, rolled by radians, and zoomed in.
struct Aim {
  double right = 0;
  double down = 0;
  double roll = 0;
  double zoom = 1;
};

// A camera in front of a wide land, on which things are drawn in the land's own pixels, around its middle.
class Outing {
 public:
  using Path = std::function<Aim(double time)>;
  using Put = std::function<void(cv::Rect2d box, double level)>;
  using Cast = std::function<void(double time, const Put& put)>;

  explicit Outing(Path path, Cast cast = {}, const Settings& settings = {}, int land_width = 900)
      : session{settings}, path_{std::move(path)}, cast_{std::move(cast)}, land_(400, land_width, 120.0F) {
    for (const int side : {4, 10, 40}) {
      cv::Mat1f layer(land_.size() / side);
      random_.fill(layer, cv::RNG::NORMAL, 0, 14);
      cv::resize(layer, layer, land_.size(), 0, 0, cv::INTER_CUBIC);
      land_ += layer;
    }
    session.begin({format_});
  }

  struct Leg {
    [[nodiscard]] long count(MotionEvent::Kind kind) const {
      return std::ranges::count(events, kind, &MotionEvent::kind);
    }

    MaskScore score;
    double most_coverage = 0;
    std::vector<MotionEvent> events;
    int warnings = 0;
  };

  Leg until(double time) {
    Leg leg;
    for (; frames_ < std::lround(time * kFps); ++frames_) {
      const double now = frames_ / kFps;
      cv::Mat1f picture = empty_view(now);
      cv::Mat1b truth(kLens, 0);
      if (cast_) cast_(now, [&](cv::Rect2d box, double level) { draw(now, box, level, picture, truth); });
      if (spoil) spoil(now, picture);
      cv::Mat1f grain(kLens);
      random_.fill(grain, cv::RNG::NORMAL, 0, 1.5);
      const auto result = session.split(to_frame(cv::Mat1b{picture + grain}).view(), now, last.outputs());
      report = result.report;
      leg.score += score_mask(last.mask, to_frame(truth));
      leg.most_coverage = std::max(leg.most_coverage, report.coverage);
      leg.events.insert(leg.events.end(), result.events.begin(), result.events.end());
      leg.warnings += result.warning.empty() ? 0 : 1;
    }
    return leg;
  }

  /// From the frame's pixels to the land's, around its middle.
  [[nodiscard]] Homography to_land(double time) const {
    const Aim aim = path_(time);
    const double along = std::cos(aim.roll) / aim.zoom;
    const double across = std::sin(aim.roll) / aim.zoom;
    return Homography{{along, -across, aim.right, across, along, aim.down, 0, 0, 1}} *
           Homography::shift({-kLens.width / 2.0, -kLens.height / 2.0});
  }
  [[nodiscard]] double now() const { return (frames_ - 1) / kFps; }
  [[nodiscard]] PictureError background_error() const {
    return picture_error(last.background, to_frame(cv::Mat1b{empty_view(now())}));
  }
  /// In pixels, by how much the engine is wrong about where the first frame lies in the last.
  [[nodiscard]] double drift() const {
    return distance_between({cv::Matx33d{report.scene_to_frame.data()}}, to_land(now()).inverse() * to_land(0), kLens);
  }

 private:
  static constexpr double kFps = 20;
  const VideoFormat format_{&pixel_format("GRAY8"), kLens.width, kLens.height, true};

 public:
  Session session;
  Split last{format_};
  FrameReport report;
  std::function<void(double time, cv::Mat1f& picture)> spoil;

 private:
  [[nodiscard]] cv::Mat1f empty_view(double time) const {
    const Homography by_index = Homography::shift({land_.cols / 2.0 - 0.5, land_.rows / 2.0 - 0.5}) * to_land(time) *
                                Homography::shift({0.5, 0.5});
    cv::Mat1f view;
    cv::warpAffine(land_, view, by_index.matrix.get_minor<2, 3>(0, 0), kLens, cv::INTER_CUBIC | cv::WARP_INVERSE_MAP);
    return view;
  }

  void draw(double time, cv::Rect2d box, double level, cv::Mat1f& picture, cv::Mat1b& truth) const {
    const std::array corners = to_land(time).inverse().corners_of(box - cv::Point2d{0.5, 0.5});
    const std::vector<cv::Point> outline(corners.begin(), corners.end());
    cv::fillConvexPoly(picture, outline, level);
    cv::fillConvexPoly(truth, outline, 255);
  }

  Path path_;
  Cast cast_;
  cv::Mat1f land_;
  cv::RNG random_{3};
  int frames_ = 0;
};

Aim by_hand(double time) {
  return {14 * std::sin(0.6 * time) + 2 * std::sin(9 * time), 9 * std::sin(0.9 * time) + std::sin(13 * time),
          0.05 * std::sin(0.7 * time), 1 + 0.03 * std::sin(0.5 * time)};
}

Outing::Cast walker_from(double start) {
  return [start](double time, const Outing::Put& put) {
    if (time >= start) put({-90 + 25 * (time - start), -20, 20, 50}, 25);
  };
}

using enum MotionEvent::Kind;

TEST(MovingCamera, ByHandGivesMasksTracksAndASharpBackgroundInTheFramesOwnPixels) {
  Outing outing{by_hand, walker_from(4)};
  EXPECT_LT(outing.until(4).most_coverage, 0.002);
  const Outing::Leg leg = outing.until(10);
  EXPECT_GT(leg.score.f(), 0.93);
  EXPECT_EQ(leg.count(kObjectStart), 1);
  EXPECT_EQ(leg.count(kSceneChange) + leg.warnings, 0);
  ASSERT_EQ(outing.report.tracks.size(), 1U);
  const cv::Point2d middle = outing.to_land(outing.now()).inverse()({-80 + 25 * (outing.now() - 4), 5});
  EXPECT_NEAR(outing.report.tracks[0].centroid.x, middle.x, 1.5);
  EXPECT_NEAR(outing.report.tracks[0].centroid.y, middle.y, 1.5);
  EXPECT_LT(outing.background_error().mean, 1.5);
  EXPECT_EQ(outing.background_error().share, 0);
}

TEST(MovingCamera, IsTakenAsItComesUnlessSteady) {
  Outing outing{by_hand, {}, {.steady = false}};
  outing.until(3);
  EXPECT_GT(outing.background_error().mean, 5);
  EXPECT_EQ(outing.report.scene_to_frame, FrameReport{}.scene_to_frame);
}

TEST(MovingCamera, DoesNotDrift) {
  Outing outing{by_hand, {}, {.history = 1}};
  EXPECT_LT(outing.until(45).most_coverage, 0.005);
  EXPECT_LT(outing.drift(), 0.7);
}

TEST(MovingCamera, NewGroundIsNoForegroundAndAReturnFindsWhatWasLeftMeanwhile) {
  const auto there_and_back = [](double time) { return Aim{150 * (1 - std::cos(std::min(time, 12.0) * CV_PI / 6))}; };
  Outing outing{there_and_back, [](double time, const Outing::Put& put) {
                  if (time > 6) put({-30, 0, 30, 30}, 20);
                }};
  EXPECT_LT(outing.until(8).most_coverage, 0.002);
  outing.until(11.5);
  EXPECT_GT(outing.until(13).score.f(), 0.9);
  EXPECT_LT(outing.drift(), 2);
}

TEST(MovingCamera, GoesOnPastTheMostGroundThatItKeeps) {
  Outing outing{[](double time) { return Aim{-2500 + 250 * time}; }, {}, {}, 5400};
  const Outing::Leg leg = outing.until(20);
  EXPECT_LT(leg.most_coverage, 0.01);
  EXPECT_EQ(leg.warnings, 0);
}

TEST(MovingCamera, ZoomsInAndOut) {
  Outing outing{[](double time) { return Aim{.zoom = std::pow(1.6, std::sin(time / 2))}; }, walker_from(8)};
  EXPECT_LT(outing.until(8).most_coverage, 0.015);
  EXPECT_GT(outing.until(12).score.f(), 0.85);
}

TEST(MovingCamera, DoesNotFollowABusThatFillsTheView) {
  Outing outing{[](double time) { return Aim{3 * std::sin(2 * time), 2 * std::sin(3 * time), 0.02 * std::sin(time)}; },
                [](double time, const Outing::Put& put) {
                  const double front = -140 + 200 * (time - 4);
                  put({front - 420, -120, 420, 240}, 30);
                  for (int pane = 0; pane < 36; ++pane)
                    put({front - 35 * (pane % 12 + 1), -70.0 + 55 * std::floor(pane / 12.0), 22, 30}, 220);
                }};
  outing.until(4);
  EXPECT_EQ(outing.until(8).count(kSceneChange), 0);
  EXPECT_LT(outing.until(9).most_coverage, 0.01);
  EXPECT_LT(outing.drift(), 1);
}

TEST(MovingCamera, DoesNotFollowTheOnlyThingOnAPlainFloor) {
  for (const auto& [size, radius] : {std::pair{cv::Size{64, 48}, 12}, {{160, 120}, 20}, {{320, 240}, 50}}) {
    Studio studio{size, 0, 25,
                  [size = size, radius = radius](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                    const cv::Point2d centre{size.width * (0.5 + 0.3 * std::sin(time)),
                                             size.height * (0.5 + 0.2 * std::sin(1.3 * time))};
                    put_soft(centre, {radius, radius}, 100, 1, picture, truth);
                  },
                  0};
    const FrameReport fixed;
    for (const FrameReport& report : studio.until(8).reports) {
      ASSERT_EQ(report.scene_to_frame, fixed.scene_to_frame) << size;
      ASSERT_FALSE(report.adrift) << size;
    }
  }
}

TEST(MovingCamera, DoesNotFollowWavesThatRunFasterTheNearerTheyAre) {
  constexpr int kShore = 70;
  const auto run_waves = [](double time, cv::Mat1f& picture) {
    const cv::Mat1f water = picture.rowRange(kShore, picture.rows);
    cv::warpAffine(water.clone(), water, cv::Matx23d{1, 0.25 * time, 0, 0, 1, 0}, water.size(), cv::INTER_CUBIC,
                   cv::BORDER_REFLECT);
  };
  Outing outing{[](double) { return Aim{}; }};
  outing.spoil = run_waves;
  outing.until(2);
  EXPECT_EQ(outing.report.scene_to_frame, FrameReport{}.scene_to_frame);
}

TEST(MovingCamera, SoonGivesUpAFirstLearningThatAFastPanHasSmeared) {
  Outing outing{[](double time) { return Aim{120 * time - 200}; }};
  outing.session.preview(to_frame(cv::Mat1b(kLens, 120)).view(), 0);
  EXPECT_EQ(outing.until(1).warnings, 1);
  EXPECT_LT(outing.until(3).most_coverage, 0.02);
}

TEST(MovingCamera, SaysOnceThatAWhipPanLostItAndRecovers) {
  Outing outing{[](double time) {
                  Aim aim = by_hand(time);
                  aim.right += 320 * std::clamp((time - 4) / 0.4, 0.0, 1.0);
                  return aim;
                },
                [](double time, const Outing::Put& put) {
                  if (time >= 8) put({260 + 25 * (time - 8), -20, 20, 50}, 25);
                }};
  outing.spoil = [](double time, cv::Mat1f& picture) {
    if (time > 4 && time < 4.4) cv::blur(picture, picture, {81, 1});
  };
  const Outing::Leg whip = outing.until(8);
  EXPECT_EQ(whip.count(kAdrift), 1);
  EXPECT_EQ(whip.warnings, 1);
  EXPECT_LT(whip.most_coverage, 0.05);
  EXPECT_GT(outing.until(11).score.f(), 0.9);
  EXPECT_EQ(outing.until(17).warnings, 0);
  EXPECT_FALSE(outing.report.adrift);
}

TEST(MovingCamera, ATurnOfAFixedOneIsOneSceneChangeAndItsModelIsWholeAndSavedAfterwards) {
  Outing outing{[](double time) { return Aim{70 * std::clamp(time - 5, 0.0, 1.0)}; }};
  EXPECT_EQ(outing.until(5).count(kSceneChange), 0);
  const Outing::Leg turn = outing.until(20);
  EXPECT_EQ(turn.count(kSceneChange), 1);
  EXPECT_EQ(turn.count(kMotionStart), 0);
  EXPECT_LT(outing.drift(), 1);
  EXPECT_LT(outing.background_error().mean, 1.5);
}

TEST(MovingCamera, RegionsAndLinesStayOnTheSceneAndZonesOnTheFrame) {
  // The camera pans 60 pixels right. The walker goes from -90 to 85, and the line and the region are at -36 and
  // beyond 36.
  Settings settings;
  settings.lines = "gate: 0.35,0 0.35,1";
  settings.regions = "yard: 0.65,0 1,0 1,1 0.65,1";
  settings.zones = "0,0,0.3,0.15";
  Outing outing{[](double time) { return Aim{20 * std::clamp(time - 1, 0.0, 2.0)}; }, walker_from(4), settings};
  outing.spoil = [](double time, cv::Mat1f& picture) {
    cv::putText(picture, cv::format("%05d", static_cast<int>(77 * time)), {4, 18}, cv::FONT_HERSHEY_PLAIN, 1, 255, 2);
  };
  EXPECT_LT(outing.until(4).most_coverage, 0.002);
  const Outing::Leg leg = outing.until(11);
  ASSERT_EQ(leg.count(kLineCrossed), 1);
  EXPECT_NEAR(std::ranges::find(leg.events, kLineCrossed, &MotionEvent::kind)->time, 4 + 44.0 / 25, 0.15);
  ASSERT_EQ(leg.count(kMotionStart), 1);
  EXPECT_NEAR(std::ranges::find(leg.events, kMotionStart, &MotionEvent::kind)->time, 4 + 116.0 / 25, 0.15);
}

TEST(MovingCamera, BlackBarsStayOnTheFrame) {
  Outing outing{by_hand, walker_from(5)};
  outing.spoil = [](double, cv::Mat1f& picture) {
    picture.rowRange(0, 21) = 0;
    picture.rowRange(155, 176) = 0;
  };
  outing.until(0.25);
  EXPECT_LT(outing.until(5).most_coverage, 0.005);
  EXPECT_GT(outing.until(8).score.f(), 0.9);
}

TEST(MovingCamera, WorksInEveryPixelFormatAtAnOddSizeAndItsSnapshotFitsTheFrames) {
  for (const PixelFormat& pixel : pixel_formats()) {
    Playback playback{{.width = 161,
                       .height = 123,
                       .pixel = pixel.name,
                       .fps = 10,
                       .actors = {crossing(1.5, 3.5)},
                       .shake = 0.02,
                       .roll = 2}};
    playback.until(3);
    EXPECT_NE(playback.reports.back().scene_to_frame[1], 0) << pixel.name;
    EXPECT_GT(playback.score({2, 3}).f(), 0.9) << pixel.name;
    EXPECT_LT(playback.background_error().mean, 3) << pixel.name;
    const Snapshot snapshot = playback.engine.snapshot();
    EXPECT_EQ(snapshot.format, playback.scene.format());
    playback.engine.restore(snapshot);
    EXPECT_GT(playback.until(3.4).score({3.2, 3.4}).f(), 0.8) << pixel.name;
  }
}

}  // namespace
}  // namespace rpca::test
