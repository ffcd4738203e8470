// Every visitor gets a track, and nothing else does.
#include <gtest/gtest.h>

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "core/engine/studio.hpp"

namespace rpca::test {
namespace {

const cv::Size kYard{320, 240};
using Nuisance = std::function<void(double time, cv::Mat1f& picture)>;

// A track is wanted from a walker at the end, so that seeing nothing does not pass.
void expect_only_the_visitor(const Nuisance& nuisance, double fps = 10, double seconds = 12, double noise = 1.5) {
  Studio studio{kYard, 8, fps,
                [&](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                  if (time >= seconds) put_person({60 + 40 * (time - seconds), 215}, 56, 35, picture, truth);
                  nuisance(time, picture);
                },
                noise};
  const Studio::Take quiet = studio.until(seconds);
  EXPECT_EQ(quiet.ids().size(), 0U) << fps << " fps";
  EXPECT_EQ(quiet.scene_changes, 0) << fps << " fps";
  EXPECT_EQ(studio.until(seconds + 3).ids().size(), 1U) << fps << " fps";
}

// What `draw` puts on a black layer, blurred.
cv::Mat1f layer(double blur, const std::function<void(cv::Mat1f&)>& draw) {
  cv::Mat1f drawn(kYard, 0);
  draw(drawn);
  cv::GaussianBlur(drawn, drawn, {}, blur);
  return drawn;
}

TEST(NoAlarm, ForRain) {
  for (const double fps : {1, 10, 25}) {
    cv::RNG random{2};
    const auto streaks = [&](cv::Mat1f& rain) {
      for (int drop = 0; drop < 20; ++drop) {
        const cv::Point top{random.uniform(0, 320), random.uniform(-20, 240)};
        const int length = random.uniform(12, 50);
        cv::line(rain, top, top + cv::Point{-length / 4, length}, random.uniform(40, 120), random.uniform(1, 4));
      }
    };
    expect_only_the_visitor([&](double, cv::Mat1f& picture) { picture += layer(0.8, streaks); }, fps, fps < 2 ? 40 : 8);
  }
}

TEST(NoAlarm, ForSnowThatFallsOrDrifts) {
  for (const double wind : {0.2, -1.5}) {
    expect_only_the_visitor([&](double time, cv::Mat1f& picture) {
      cv::RNG random{3};
      for (int flake = 0; flake < 20 * std::min(time - 2, 4.0); ++flake) {
        const int radius = random.uniform(1, 4);
        const double fallen = 25 * radius * time;
        const cv::Point place{
            (random.uniform(0, 320) + cvRound(wind * fallen + 4 * std::sin(2 * time + flake)) + 6400) % 320,
            (random.uniform(0, 240) + cvRound(fallen)) % 240};
        cv::circle(picture, place, radius, 220, cv::FILLED);
      }
    });
  }
}

TEST(NoAlarm, ForInsectsNearTheLens) {
  for (const double fps : {10, 30}) {
    expect_only_the_visitor(
        [](double time, cv::Mat1f& picture) {
          // Each is nearer than the last, so larger, fainter and more blurred. They take 1.2 s to cross.
          const int number = static_cast<int>(time / 2);
          const auto place = [&](double share) {
            return cv::Point2d{320 * share, 110 + 70 * std::sin(5 * share + number)};
          };
          const double share = (time - 2 * number) / 1.2;
          if (number == 0 || number > 4 || share > 1) return;
          picture += layer(number, [&](cv::Mat1f& moth) {
            cv::line(moth, place(share), place(share + 0.025), 130 - 20 * number, 5 * number);
          });
        },
        fps, 10);
  }
}

TEST(NoAlarm, ForAWebInAGust) {
  expect_only_the_visitor([](double time, cv::Mat1f& picture) {
    picture += layer(1.5, [&](cv::Mat1f& web) {
      for (int thread = 0; thread < 3; ++thread) {
        const cv::Point2d from{320 - 45.0 * (thread + 1), 0};
        const cv::Point2d to{320, 50.0 * (thread + 1)};
        const cv::Point2d sag = (time < 5 ? 1 : 7) * std::sin(4 * time + thread) * cv::Point2d{-1, 1};
        cv::polylines(web, std::vector<cv::Point>{from, (from + to) / 2 + sag, to}, false, 120, 3);
      }
    });
  });
}

TEST(NoAlarm, ForShadowsThatSway) {
  expect_only_the_visitor([](double time, cv::Mat1f& picture) {
    const cv::Point2d sway = (time < 4 ? 1 : 8) * std::sin(2 * time) * cv::Point2d{1, 0.3};
    picture = picture.mul(1 - layer(1.5, [&](cv::Mat1f& shade) {
                            cv::RNG random{4};
                            for (int leaf = 0; leaf < 14; ++leaf) {
                              const cv::Point2d place{random.uniform(40.0, 280.0), random.uniform(20.0, 120.0)};
                              cv::circle(shade, place + sway, random.uniform(5, 14), 0.35, cv::FILLED);
                            }
                          }));
  });
}

TEST(NoAlarm, ForALampOrALitWindow) {
  expect_only_the_visitor([](double time, cv::Mat1f& picture) {
    picture *= 0.7;
    if (time > 3 && time < 7) picture({200, 20, 36, 24}) = 235;
    if (time < 5 || time > 9) return;
    picture = picture.mul(1 + layer(10, [](cv::Mat1f& lamp) { cv::circle(lamp, {110, 110}, 60, 0.9, cv::FILLED); }));
  });
}

TEST(NoAlarm, ForHeadlightBeams) {
  for (const double blur : {3, 12}) {
    expect_only_the_visitor([&](double time, cv::Mat1f& picture) {
      picture *= 0.7;
      if (time < 3 || time > 11) return;
      const cv::Point2d spot{-90 + 125 * std::fmod(time - 3, 4), 110};
      picture = picture.mul(
          1 + layer(blur, [&](cv::Mat1f& beam) { cv::ellipse(beam, spot, {70, 25}, 15, 0, 360, 1.2, cv::FILLED); }));
    });
  }
}

TEST(NoAlarm, ForTheCamerasClock) {
  for (const double fps : {1, 5}) {
    expect_only_the_visitor(
        [](double time, cv::Mat1f& picture) {
          const int seconds = 35975 + static_cast<int>(time);
          const std::string text = cv::format("%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
          cv::putText(picture, text, {170, 30}, cv::FONT_HERSHEY_SIMPLEX, 0.7, 0, 4);
          cv::putText(picture, text, {170, 30}, cv::FONT_HERSHEY_SIMPLEX, 0.7, 255, 2);
        },
        fps, 45);
  }
}

TEST(NoAlarm, ForAPictureWithoutNoise) {
  Studio studio{{160, 96},
                0,
                10,
                [](double, cv::Mat1f& picture, cv::Mat1b&) {
                  cv::Mat1f tiles(12, 20);
                  cv::RNG{1}.fill(tiles, cv::RNG::UNIFORM, 60, 120);
                  cv::resize(tiles, picture, picture.size(), 0, 0, cv::INTER_NEAREST);
                },
                0};
  studio.preview(10);
  EXPECT_EQ(studio.until(10).scene_changes, 0);
}

// From a lost packet to the next key frame, a decoder shows blocks of garbage, or grey.
void smear(double time, cv::Mat1f& picture) {
  const int loss = static_cast<int>(time / 3);
  if (loss == 0 || loss > 4 || time - 3 * loss > 1.9) return;
  const int top = loss > 2 ? 0 : 112;
  cv::RNG random(loss);
  for (int y = top; y < picture.rows; y += 16) {
    for (int x = 0; x < picture.cols; x += 16) picture({x, y, 16, 16}) += random.uniform(-90.0, 90.0);
  }
  if (loss % 2 == 0) picture.rowRange(top, picture.rows) = 128;
}

TEST(NoAlarm, ForDamageThatNobodyReports) { expect_only_the_visitor(smear, 10, 15, 0); }

TEST(NoAlarm, ForFramesThatAreSaidToBeDamagedWhichTeachNothingEither) {
  Studio studio{kYard, 8, 10, [](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                  if (time < 3 || time >= 9) return;
                  cv::flip(picture, picture, -1);
                  put_person({40 * time - 100, 150}, 60, 30, picture, truth);
                }};
  studio.until(3);
  studio.engine.set_damaged(true);
  studio.preview(9);
  const Studio::Take damaged = studio.until(9);
  EXPECT_EQ(damaged.ids().size(), 0U);
  EXPECT_EQ(damaged.scene_changes, 0);
  studio.engine.set_damaged(false);
  for (const FrameReport& report : studio.until(11).reports) EXPECT_EQ(report.coverage, 0);
}

TEST(Alarm, ForAVisitorWhoIsFarAwayDimOrPale) {
  struct Visitor {
    int height = 0;
    double coat = 0;
    double pace = 0;
  };
  for (const Visitor visitor : {Visitor{12, 40, 8}, {12, 220, 8}, {40, 98, 15}, {40, 160, 4}, {50, 220, 130}}) {
    Studio studio{kYard, 4, 10, [&](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                    if (time >= 3)
                      put_person({20 + visitor.pace * (time - 3), 150}, visitor.height, visitor.coat, picture, truth);
                  }};
    EXPECT_EQ(studio.until(7).ids().size(), 1U) << visitor.height << " " << visitor.coat;
  }
}

TEST(Alarm, ForAVisitorInASinglePictureAtOneASecond) {
  for (const double coat : {35, 215}) {
    Studio studio{kYard, 8, 1, [&](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                    if (time == 20) put_person({200, 150}, 50, coat, picture, truth);
                  }};
    EXPECT_EQ(studio.until(20).ids().size(), 0U);
    EXPECT_EQ(studio.until(21).ids().size(), 1U) << coat;
  }
}

TEST(Alarm, ForACarThatCrossesInTwoFrames) {
  for (const double paint : {35, 225}) {
    Studio studio{kYard, 8, 10, [&](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                    put({cvRound(1700 * (time - 5)) + 10, 120, 110, 50}, paint, picture, truth);
                  }};
    EXPECT_EQ(studio.until(6).ids().size(), 1U) << paint;
  }
}

TEST(Alarm, ForAVisitorWhoArrivesWithTheLight) {
  for (const bool learns_first : {false, true}) {
    Studio studio{kYard, 20, 10, [](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                    if (time >= 5 && time < 6.5) put_person({60 + 60 * (time - 5), 150}, 60, 30, picture, truth);
                    if (time < 5) picture *= 0.02;
                  }};
    if (learns_first) studio.preview(10);
    EXPECT_EQ(studio.until(5).ids().size(), 0U);
    EXPECT_EQ(studio.until(10).ids().size(), 1U) << learns_first;
  }
}

// Large shapes, which a camera's view has and the studio's grain lacks.
void furnish(cv::Mat1f& picture) {
  cv::RNG random{6};
  for (int thing = 0; thing < 30; ++thing) {
    const cv::Rect box{random.uniform(0, 300), random.uniform(0, 220), random.uniform(15, 70), random.uniform(15, 70)};
    picture(box & cv::Rect{{}, kYard}) += random.uniform(-35.0, 35.0);
  }
}

TEST(Tampering, IsOneSceneChangeAndTheViewIsKnownAgainAtOnce) {
  const std::vector<std::function<void(cv::Mat1f&)>> tamperings{
      [](cv::Mat1f& picture) { picture = 0; }, [](cv::Mat1f& picture) { picture = 255; },
      [](cv::Mat1f& picture) { picture.colRange(0, 290) = 25; },
      [](cv::Mat1f& picture) { cv::blur(picture, picture, {121, 121}); },
      [](cv::Mat1f& picture) { cv::flip(picture, picture, -1); }};
  for (std::size_t kind = 0; kind < tamperings.size(); ++kind) {
    for (const bool learns_first : {false, true}) {
      Studio studio{kYard, 8, 10, [&](double time, cv::Mat1f& picture, cv::Mat1b& truth) {
                      furnish(picture);
                      if (time >= 4 && time < 12) tamperings[kind](picture);
                      if (time >= 12.5) put_person({60 * (time - 12), 150}, 60, 10, picture, truth);
                    }};
      SCOPED_TRACE(testing::Message{} << "kind " << kind << ", learns first " << learns_first);
      if (learns_first) studio.preview(14);
      EXPECT_EQ(studio.until(4).scene_changes, 0);
      EXPECT_EQ(studio.until(6).scene_changes, 1);
      const Studio::Take covered = studio.until(12);
      EXPECT_EQ(covered.scene_changes, 0);
      EXPECT_EQ(covered.ids().size(), 0U);
      EXPECT_EQ(studio.until(13.5).ids().size(), 1U);
    }
  }
}

}  // namespace
}  // namespace rpca::test
