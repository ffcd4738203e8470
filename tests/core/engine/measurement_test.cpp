// 16-bit grey from instruments: thermal cameras and microscopes.

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "core/engine/playback.hpp"
#include "model/local_light.hpp"
#include "support/planes.hpp"
#include "video/level_finder.hpp"
#include "video/reducer.hpp"

namespace rpca::test {
namespace {

constexpr int kLabFps = 10;
constexpr float kSaturated = 65535;
const cv::Size kSensor{160, 120};

/// What an instrument reads for black and for each further grey level of a scene.
struct Response {
  float offset = 0;
  float slope = 1;
  float noise = 0;
};
constexpr Response kThermal{.offset = 7300, .slope = 0.8F, .noise = 3};
constexpr Response kTwelveBits{.offset = 100, .slope = 12, .noise = 25};

/// Changes the counts of the frame at a time.
using Alteration = std::function<void(cv::Mat1f& counts, double time)>;

cv::Mat1w counts_in(const Frame& frame) {
  const ConstFrameView view = frame.view();
  return cv::Mat{kSensor, CV_16U, const_cast<std::uint8_t*>(view.row(0, 0)), static_cast<std::size_t>(view.strides[0])};
}

/// Films a scene, which a visitor crosses during `visit`, and splits it.
class Instrument {
 public:
  Instrument(Response response, Period visit, Alteration alter, const Settings& settings = {})
      : response_{response},
        scene_{{.pixel = "GRAY16_LE",
                .fps = kLabFps,
                .noise = 0,
                .actors = {crossing(visit.from, visit.until, 0.5, {.contrast = 110})}}},
        alter_{std::move(alter)},
        engine_{scene_.format(), settings} {}

  [[nodiscard]] Frame frame(int index) const {
    cv::Mat1f noise{kSensor};
    cv::RNG{static_cast<std::uint64_t>(index) + 1}.fill(noise, cv::RNG::NORMAL, 0, response_.noise);
    cv::Mat1f counts = response_.offset + response_.slope * unpack(scene_.frame(index))[0] + noise;
    alter_(counts, scene_.time(index));
    Frame frame{scene_.format()};
    counts.convertTo(counts_in(frame), CV_16U);
    return frame;
  }

  void preview(double time) {
    for (int i = 0; i < scene_.index(time); ++i) engine_.preview(frame(i).view(), scene_.time(i));
  }

  /// Goes on to the last frame before `time`, and returns the score of the frames on the way.
  MaskScore until(double time) {
    MaskScore score;
    for (; next_ < scene_.index(time); ++next_) {
      engine_.split(frame(next_).view(), scene_.time(next_), last_.outputs());
      score += score_mask(last_.mask, scene_.mask(next_));
    }
    return score;
  }

  [[nodiscard]] cv::Mat1b mask() const { return as_mat(last_.mask); }
  [[nodiscard]] cv::Mat1f residual() const {
    cv::Mat1f signed_counts;
    counts_in(last_.residual).convertTo(signed_counts, CV_32F, 1, -32768);
    return signed_counts;
  }
  [[nodiscard]] Engine& engine() { return engine_; }

 private:
  Response response_;
  SyntheticScene scene_;
  Alteration alter_;
  Engine engine_;
  Split last_{scene_.format()};
  int next_ = 0;
};

/// Half of the pixels are dead, and half are hot.
Alteration stuck_pixels(int count) {
  return [count](cv::Mat1f& counts, double /*time*/) {
    cv::RNG random{7};
    for (int i = 0; i < count; ++i) {
      const int y = random.uniform(0, counts.rows);
      counts(y, random.uniform(0, counts.cols)) = i % 2 == 0 ? 0 : kSaturated;
    }
  };
}

/// The frames during `period` show only `level`, and `noise`.
Alteration blank_frames(Period period, float level, float noise = 0) {
  return [=](cv::Mat1f& counts, double time) {
    if (period.contains(time)) cv::RNG{3}.fill(counts, cv::RNG::NORMAL, level, noise);
  };
}

/// The counts that a soft patch adds, about a sixth of kTwelveBits' mean in its middle.
cv::Mat1f soft_glow(double deviation = 14) {
  const cv::Mat shape =
      cv::getGaussianKernel(kSensor.height, deviation) * cv::getGaussianKernel(kSensor.width, deviation).t();
  cv::Mat1f glow;
  cv::normalize(shape, glow, 250, 0, cv::NORM_INF, CV_32F);
  return glow;
}

Alteration glowing(const cv::Mat1f& glow, const std::function<bool(double)>& shines) {
  return [=](cv::Mat1f& counts, double time) {
    if (shines(time)) counts += glow;
  };
}

/// The least-squares share of `glow` in the last residual.
double kept_share(const Instrument& instrument, const cv::Mat1f& glow) {
  return instrument.residual().dot(glow) / glow.dot(glow);
}

constexpr Period kNoVisit{1000, 1001};

TEST(Measurements, StuckPixelsNeitherBlindNorShow) {
  for (const Response& response : {kThermal, kTwelveBits}) {
    for (const int count : {1, 2, kSensor.area() / 1000}) {
      Instrument instrument{response, {2, 4}, stuck_pixels(count)};
      EXPECT_EQ(instrument.until(2).extra, 0) << response.offset << " " << count;
      EXPECT_GT(instrument.until(4).f(), 0.9) << response.offset << " " << count;
    }
  }
}

TEST(Measurements, StuckPixelsDoNotShowWhileTheRestChanges) {
  const std::array<std::pair<Response, Alteration>, 2> cases{
      {{kThermal, [](cv::Mat1f& counts, double time) { counts += 20 * time; }},
       {kTwelveBits, [](cv::Mat1f& counts, double time) { counts *= 1 + 0.3 * std::sin(time); }}}};
  for (const auto& [response, change] : cases) {
    Instrument instrument{response, {10, 12}, [&change = change](cv::Mat1f& counts, double time) {
                            change(counts, time);
                            stuck_pixels(kSensor.area() / 300)(counts, time);
                          }};
    EXPECT_EQ(instrument.until(10).extra, 0) << response.offset;
    EXPECT_GT(instrument.until(12).f(), 0.9) << response.offset;
  }
}

TEST(Measurements, ADeadRowAndAHotColumnDoNotBlind) {
  Instrument instrument{kThermal, {2, 4}, [](cv::Mat1f& counts, double /*time*/) {
                          counts.row(0) = 0;
                          counts.col(37) = kSaturated;
                        }};
  EXPECT_GT(instrument.until(4).f(), 0.9);
}

TEST(Measurements, BlackOrSaturatedFramesPass) {
  for (const Response& response : {kThermal, kTwelveBits}) {
    for (const auto& [level, noise] : {std::pair{0.0F, 0.0F}, {kSaturated, 0.0F}, {60.0F, 5.0F}}) {
      for (const Period period : {Period{0, 0.05}, Period{1, 1.05}, Period{0.5, 1.05}}) {
        Instrument instrument{response, {4, 6}, blank_frames(period, level, noise)};
        instrument.until(4);
        EXPECT_GT(instrument.until(6).f(), 0.9) << response.offset << ": " << level << " from " << period.from;
      }
    }
  }
}

TEST(Measurements, ABlankFirstFrameDoesNotSpoilASurvey) {
  for (const float level : {0.0F, kSaturated}) {
    Instrument instrument{kThermal, {1, 3}, blank_frames({0, 0.05}, level)};
    instrument.preview(4);
    instrument.until(1);
    EXPECT_GT(instrument.until(3).f(), 0.9) << level;
  }
}

TEST(Measurements, ASavedModelBringsItsLevels) {
  Instrument first{kThermal, kNoVisit, stuck_pixels(20)};
  first.until(2);
  Instrument second{kThermal, {-1, 1}, stuck_pixels(20)};
  second.engine().restore(first.engine().snapshot());
  EXPECT_GT(second.until(1).f(), 0.9);
}

TEST(Measurements, AFarWarmerObjectIsFoundAndHidesNoOther) {
  for (const int side : {6, 24}) {
    const auto place = [&](double time) { return cv::Rect{static_cast<int>(40 * (time - 2)), 4, side, side}; };
    Instrument instrument{kThermal, {2, 5}, [&](cv::Mat1f& counts, double time) {
                            if (time >= 2) counts(place(time)) = 40000;
                          }};
    instrument.until(3);
    EXPECT_GT(instrument.until(4).recall(), 0.85) << side;
    EXPECT_GT(cv::countNonZero(instrument.mask()(place(3.9))), 0.8 * side * side) << side;
  }
}

TEST(Measurements, ADriftingSceneIsFollowed) {
  // The scene spans about 100 counts, and moves by eight times that.
  for (const double counts_per_second : {40, -40}) {
    Instrument instrument{
        kThermal, {18, 20}, [&](cv::Mat1f& counts, double time) { counts += counts_per_second * time; }};
    EXPECT_LT(instrument.until(18).extra, kSensor.area() / 10) << counts_per_second;
    EXPECT_GT(instrument.until(20).f(), 0.9) << counts_per_second;
  }
}

TEST(Measurements, ASceneThatJumpsToAnotherBandIsFoundAgain) {
  Instrument instrument{kThermal, {9, 11}, [](cv::Mat1f& counts, double time) { counts += time >= 2 ? 20000 : 0; }};
  instrument.until(9);
  EXPECT_GT(instrument.until(11).f(), 0.9);
}

TEST(Measurements, LevelsSettleUnderFlicker) {
  const Instrument instrument{kTwelveBits, kNoVisit, [](cv::Mat1f& counts, double time) {
                                counts *= cvRound(time * kLabFps) % 2 == 0 ? 1 : 8;
                              }};
  Layout layout{instrument.frame(0).format(), 2};
  LevelFinder finder;
  int last_change = -1;
  for (int i = 0; i < 60; ++i) {
    const std::optional<Levels> levels = finder.measure(layout, instrument.frame(i).view());
    if (!levels) continue;
    layout.set_levels(*levels);
    last_change = i;
  }
  EXPECT_LT(last_change, 5);
  EXPECT_FALSE(is_mostly_clipped(layout, instrument.frame(1).view()));
}

TEST(LocalLight, AutoIsOffOnlyForSixteenBitGrey) {
  for (const PixelFormat& pixel : pixel_formats()) {
    const VideoFormat format{&pixel, 16, 16};
    EXPECT_EQ(light_is_local({}, format), pixel.name != "GRAY16_LE") << pixel.name;
    EXPECT_TRUE(light_is_local({.local_light = Tristate::kOn}, format)) << pixel.name;
    EXPECT_FALSE(light_is_local({.local_light = Tristate::kOff}, format)) << pixel.name;
  }
}

TEST(LocalLight, AGlowStaysInTheResidualUnlessItIsOn) {
  const cv::Mat1f glow = soft_glow();
  const auto kept = [&](Tristate local) {
    Instrument instrument{
        kTwelveBits, kNoVisit, glowing(glow, [](double time) { return time >= 3; }), {.local_light = local}};
    instrument.until(3.3);
    return kept_share(instrument, glow);
  };
  EXPECT_NEAR(kept(Tristate::kAuto), 1, 0.05);
  EXPECT_LT(kept(Tristate::kOn), 0.5);
}

TEST(LocalLight, AGlowThatTouchesMostOfTheFrameIsNotTakenForExposure) {
  const cv::Mat1f glow = soft_glow(26);
  Instrument instrument{kTwelveBits, kNoVisit, glowing(glow, [](double time) { return time >= 3; })};
  instrument.until(3.3);
  EXPECT_NEAR(kept_share(instrument, glow), 1, 0.1);
}

TEST(LocalLight, OffStillFollowsTheWholeFrame) {
  Instrument instrument{kTwelveBits, kNoVisit, [](cv::Mat1f& counts, double time) { counts *= time >= 2 ? 0.8 : 1; }};
  EXPECT_EQ(instrument.until(2.5).extra, 0);
  EXPECT_LT(cv::mean(cv::abs(instrument.residual()))[0], kTwelveBits.noise);
}

TEST(LocalLight, GlowsAreFoundInTheSamplesThatHaveThemWhateverTheExposure) {
  constexpr int kSamples = 12;
  const auto has_glow = [](double time) { return cvRound(time * kLabFps) % 4 == 1; };
  const Instrument instrument{kTwelveBits, kNoVisit, [&](cv::Mat1f& counts, double time) {
                                glowing(soft_glow(), has_glow)(counts, time);
                                counts *= 1 - time / 4;
                              }};
  Geometry geometry{instrument.frame(0).format()};
  geometry.full.set_levels({.floor = 0, .shift = 4});
  std::vector<Sample> samples(kSamples);
  std::vector<const Sample*> addresses;
  for (int j = 0; j < kSamples; ++j) {
    samples[j].picture = pyramid_of(geometry, instrument.frame(j).view());
    addresses.push_back(&samples[j]);
  }
  const std::vector<BitMask> glows = find_glows(geometry.grid, addresses);
  // The skirt has a tenth of the glow's height.
  const cv::Point skirt = cv::Point{kSensor / 2} / geometry.full.cell() + cv::Point{30 / geometry.full.cell(), 0};
  for (int j = 0; j < kSamples; ++j) {
    EXPECT_EQ(glows[j].at(skirt), j % 4 == 1) << j;
    EXPECT_LT(glows[j].count(), glows[j].size().area() * (j % 4 == 1 ? 0.5 : 0.05)) << j;
  }
}

TEST(LocalLight, AGlowThatRecursStaysWhole) {
  const cv::Mat1f glow = soft_glow();
  Instrument instrument{kTwelveBits, kNoVisit, glowing(glow, [](double time) { return std::fmod(time, 2.3) > 1.6; })};
  instrument.until(15);
  EXPECT_NEAR(kept_share(instrument, glow), 0, 0.05);
  instrument.until(16);
  EXPECT_NEAR(kept_share(instrument, glow), 1, 0.05);
}

TEST(LocalLight, AGlowThatLastsStaysWhole) {
  cv::Mat1f disc{kSensor, 0};
  cv::circle(disc, kSensor / 2, 20, 500, cv::FILLED);
  for (const cv::Mat1f& glow : {soft_glow(), cv::Mat1f{4 * soft_glow()}, cv::Mat1f{-soft_glow()}, disc}) {
    Instrument instrument{kTwelveBits, kNoVisit, glowing(glow, [](double time) { return time >= 10; })};
    instrument.until(15);
    EXPECT_NEAR(kept_share(instrument, glow), 1, 0.05) << glow(cv::Point{kSensor / 2});
  }
}

}  // namespace
}  // namespace rpca::test
