#include "rpca/plate.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "core/engine/playback.hpp"
#include "support/planes.hpp"

namespace rpca::test {
namespace {

Frame plate_of(const SyntheticScene& scene, int frames, int step = 1) {
  PlateMaker maker{scene.format(), {}};
  for (int i = 0; i < frames; i += step) maker.add(scene.frame(i).view(), step == 1 ? scene.time(i) : std::nan(""));
  return maker.finish();
}

// A still view with things painted over it, for scenes that a Script would take too long to render.
struct PaintedScene {
  explicit PaintedScene(cv::Size size) {
    cv::Mat3b colours(size / 16);
    random.fill(colours, cv::RNG::UNIFORM, cv::Scalar{110, 100, 110}, cv::Scalar{170, 150, 170});
    cv::resize(colours, empty, size, 0, 0, cv::INTER_CUBIC);
  }

  // Calls paint(picture, index) for each frame.
  Frame plate(int frames, const std::function<void(cv::Mat3b&, int)>& paint, const Settings& settings = {}) {
    constexpr int kNoiseRows = 32;
    cv::Mat3s noise(empty.rows + kNoiseRows, empty.cols);
    cv::RNG{2}.fill(noise, cv::RNG::NORMAL, 0, 1.5);
    PlateMaker maker{to_frame(empty).format(), settings};
    for (int i = 0; i < frames; ++i) {
      cv::Mat3b picture = empty.clone();
      paint(picture, i);
      const int first = i * 7 % kNoiseRows;
      cv::add(picture, noise.rowRange(first, first + empty.rows), picture, cv::noArray(), CV_8U);
      maker.add(to_frame(picture).view(), i / 25.0);
    }
    return maker.finish();
  }

  [[nodiscard]] double wrong_share(const Frame& plate) const { return picture_error(plate, to_frame(empty)).share; }

  cv::RNG random{1};
  cv::Mat3b empty;
};

// Mottled leaves of much the same green, which blow about and hide nine tenths of the view.
class Leaves {
 public:
  Leaves(cv::Size view, int radius) : field_{view + cv::Size{2 * radius, 2 * radius}}, shape_(2 * radius, 2 * radius) {
    shape_ = 0;
    cv::circle(shape_, {radius, radius}, radius - 1, 255, cv::FILLED);
    cv::RNG random{3};
    leaves_.resize(static_cast<std::size_t>(-std::log(0.1) * field_.area() / cv::countNonZero(shape_)));
    for (Leaf& leaf : leaves_) {
      cv::Mat1b mottle(6, 6);
      random.fill(mottle, cv::RNG::UNIFORM, 0, 40);
      cv::resize(mottle, mottle, shape_.size());
      cv::cvtColor(mottle, leaf.look, cv::COLOR_GRAY2BGR);
      leaf.look += cv::Scalar{10, random.uniform(50.0, 70.0), 20};
      leaf.start = {random.uniform(0, field_.width), random.uniform(0, field_.height)};
      const double heading = random.uniform(0.0, 2 * CV_PI);
      leaf.velocity = cv::Point2d{std::cos(heading), std::sin(heading)} * (radius / 6.0);
    }
  }

  void operator()(cv::Mat3b& picture, int index) const {
    const auto wrap = [](int at, int length) { return (at % length + length) % length; };
    for (const Leaf& leaf : leaves_) {
      const cv::Point at = leaf.start + cv::Point{leaf.velocity * index};
      const cv::Point corner{wrap(at.x, field_.width) - shape_.cols, wrap(at.y, field_.height) - shape_.rows};
      const cv::Rect shown = cv::Rect{corner, shape_.size()} & cv::Rect{{}, picture.size()};
      if (!shown.empty()) leaf.look(shown - corner).copyTo(picture(shown), shape_(shown - corner));
    }
  }

 private:
  struct Leaf {
    cv::Mat3b look;
    cv::Point start;
    cv::Point2d velocity;
  };

  cv::Size field_;
  cv::Mat1b shape_;
  std::vector<Leaf> leaves_;
};

TEST(Plate, ShowsASceneThatIsSeenOnlyThroughSmallGaps) {
  // One size for each size of cell.
  for (const auto& [size, radius] : {std::pair{cv::Size{192, 144}, 12}, {{704, 384}, 24}}) {
    PaintedScene scene{size};
    EXPECT_LT(scene.wrong_share(scene.plate(300, Leaves{size, radius})), 0.05) << size;
  }
}

TEST(Plate, IsTheSameForAnyNumberOfThreads) {
  PaintedScene scene{{704, 384}};
  const Leaves leaves{scene.empty.size(), 24};
  EXPECT_TRUE(identical(scene.plate(30, leaves, {.threads = 1}), scene.plate(30, leaves, {.threads = 3})));
}

TEST(Plate, HasNoSlowDistantCarsThoughTheRoadIsNeverEmpty) {
  PaintedScene scene{{704, 384}};
  const auto traffic = [](cv::Mat3b& picture, int index) {
    for (int lane = 0; lane < 8; ++lane) {
      for (int car = -3; car < 26; ++car) {
        const cv::Point corner{28 * car + 11 * lane + index * (5 + lane) / 16, 100 + 9 * lane};
        cv::rectangle(picture, {corner, cv::Size{9, 6}}, cv::Scalar::all((car + lane) % 3 == 0 ? 230 : 30), cv::FILLED);
      }
    }
  };
  EXPECT_LT(scene.wrong_share(scene.plate(100, traffic)), 0.0001);
}

TEST(Plate, HasNoLegsOfSomeoneWhoStandsMostOfTheTime) {
  PaintedScene scene{{192, 144}};
  const auto stand = [](cv::Mat3b& picture, int index) {
    if (index >= 65) return;
    cv::rectangle(picture, {80 + 2 * (index % 3), 20, 30, 60}, {40, 40, 200}, cv::FILLED);
    for (const int x : {84, 100}) cv::rectangle(picture, {x, 80, 8, 36}, {220, 220, 220}, cv::FILLED);
  };
  EXPECT_EQ(scene.wrong_share(scene.plate(100, stand)), 0);
}

TEST(Plate, HasNoBlotOfTheBlackCoatsThatKeepPassing) {
  PaintedScene scene{{192, 144}};
  const auto pass = [](cv::Mat3b& picture, int index) {
    for (int x = 2 * index % 80 - 80; x < picture.cols; x += 80) {
      cv::rectangle(picture, {x, 30, 60, 80}, {14, 12, 12}, cv::FILLED);
    }
  };
  EXPECT_LT(scene.wrong_share(scene.plate(150, pass)), 0.001);
}

TEST(Plate, IsEmptyInEveryPixelFormatAtAnOddSize) {
  for (const PixelFormat& pixel : pixel_formats()) {
    const SyntheticScene scene{{.width = 67, .height = 45, .pixel = pixel.name, .actors = {crossing(0, 1)}}};
    const PictureError error = picture_error(plate_of(scene, 25), scene.background(0));
    EXPECT_LT(error.mean, 1) << pixel.name;
    EXPECT_EQ(error.share, 0) << pixel.name;
  }
}

TEST(Plate, ShowsASceneThatIsCoveredMostOfTheTime) {
  Actor pacing{.path = {}, .width = 0.6, .height = 0.8, .texture = 20, .present = {0, 9}};
  for (int turn = 0; turn < 30; ++turn) pacing.path.push_back({0.3 * turn, turn % 2 == 0 ? 0.45 : 0.55, 0.5});
  const SyntheticScene scene{{.actors = {pacing}}};
  const PictureError error = picture_error(plate_of(scene, scene.index(12)), scene.background(0));
  EXPECT_LT(error.mean, 1);
  EXPECT_LT(error.share, 0.001);
}

TEST(Plate, ComesFromAHandfulOfPhotosWithDifferentExposures) {
  const SyntheticScene scene{{.actors = {crossing(-0.5, 4.5, 0.5, {.width = 0.2, .height = 0.6})},
                              .lights = {{.gain = 0.8}, {.rise = {0, 4}, .gain = 1.5}}}};
  const PictureError error = picture_error(plate_of(scene, 101, 25), scene.background(50));
  EXPECT_LT(error.mean, 2);
  EXPECT_LT(error.share, 0.001);
}

TEST(Plate, IsSharpThoughTheCameraShakes) {
  const SyntheticScene scene{{.width = 320, .height = 240, .fps = 10, .actors = {crossing(0, 4)}, .shake = 0.02}};
  EXPECT_LT(picture_error(plate_of(scene, 40), scene.background(0)).mean, 2.5);
}

TEST(Plate, IsNotFooledByRepeatedFrames) {
  const SyntheticScene scene{{.fps = 10, .actors = {crossing(0, 4)}}};
  PlateMaker maker{scene.format(), {}};
  for (int i = 0; i < 120; ++i) maker.add(scene.frame(i / 3).view(), i / 30.0);
  EXPECT_LT(picture_error(maker.finish(), scene.background(0)).share, 0.001);
}

TEST(Plate, KeepsSixteenBits) {
  const SyntheticScene scene{{.pixel = "GRAY16_LE", .noise = 0, .actors = {crossing(0, 2)}}};
  EXPECT_LT(picture_error(plate_of(scene, 50), scene.background(0)).mean, 0.1);
}

TEST(Plate, OfOneFrameIsThatFrameAndOfNoneIsAnError) {
  const SyntheticScene scene{{}};
  EXPECT_LT(picture_error(plate_of(scene, 1), scene.frame(0)).mean, 0.05);
  EXPECT_THROW((void)plate_of(scene, 0), std::invalid_argument);
}

}  // namespace
}  // namespace rpca::test
