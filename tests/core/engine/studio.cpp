#include "core/engine/studio.hpp"

#include <opencv2/imgproc.hpp>

#include "support/planes.hpp"

namespace rpca::test {
namespace {

constexpr int kGrainMargin = 64;

}  // namespace

Studio::Studio(cv::Size size, double texture, double fps, Draw draw, double noise)
    : engine{{&pixel_format("GRAY8"), size.width, size.height, true}, {}}, fps_{fps}, draw_{std::move(draw)} {
  cv::Mat1f coarse(size / 4);
  random_.fill(coarse, cv::RNG::NORMAL, 120, texture);
  cv::resize(coarse, set_, size, 0, 0, cv::INTER_CUBIC);
  grain_.create(size + cv::Size{kGrainMargin, kGrainMargin});
  random_.fill(grain_, cv::RNG::NORMAL, 0, noise);
}

Frame Studio::shoot(int index, cv::Mat1b& truth) {
  const cv::Point offset{random_.uniform(0, kGrainMargin), random_.uniform(0, kGrainMargin)};
  cv::Mat1f picture = set_.clone();
  truth = cv::Mat1b(picture.size(), 0);
  draw_(index / fps_, picture, truth);
  cv::Mat bytes;
  cv::add(picture, grain_({offset, picture.size()}), bytes, cv::noArray(), CV_8U);
  return to_frame(bytes);
}

Studio::Take Studio::until(double time) {
  Take take;
  Frame mask{engine.format()};
  for (cv::Mat1b truth; frames_ < std::lround(time * fps_); ++frames_) {
    const Outputs outputs{.background = background_.view(), .foreground = {}, .mask = mask.view(), .residual = {}};
    take.reports.push_back(engine.split(shoot(frames_, truth).view(), frames_ / fps_, outputs));
    take.scene_changes += take.reports.back().scene_change ? 1 : 0;
    const Frame labels = to_frame(truth);
    take.pixels += score_mask(mask, labels);
    take.objects += score_objects(mask, labels);
  }
  return take;
}

std::set<std::int64_t> Studio::Take::ids() const {
  std::set<std::int64_t> ids;
  for (const FrameReport& report : reports) {
    for (const Track& track : report.tracks) ids.insert(track.id);
  }
  return ids;
}

void Studio::preview(double time) {
  cv::Mat1b truth;
  for (int index = frames_; index < std::lround(time * fps_); ++index) {
    engine.preview(shoot(index, truth).view(), index / fps_);
  }
}

PictureError Studio::background_error() const { return picture_error(background_, to_frame(cv::Mat1b{set_})); }

void put(cv::Rect box, double level, cv::Mat1f& picture, cv::Mat1b& truth) {
  box &= cv::Rect{{}, picture.size()};
  if (box.empty()) return;
  picture(box) = static_cast<float>(level);
  truth(box) = 255;
}

void put_person(cv::Point2d feet, int height, double coat, cv::Mat1f& picture, cv::Mat1b& truth) {
  const auto part = [&](double width, double from, double to, double level) {
    put({cv::Point{feet - height * cv::Point2d{width / 2, to}},
         cv::Point{feet + height * cv::Point2d{width / 2, -from}}},
        level, picture, truth);
  };
  part(0.25, 0, 0.45, 0.8 * coat);
  part(0.35, 0.45, 0.85, coat);
  part(0.15, 0.85, 1, 0.9 * coat);
}

void put_soft(cv::Point centre, cv::Size axes, double levels, double blur, cv::Mat1f& picture, cv::Mat1b& truth) {
  cv::Mat1f shape(picture.size(), 0);
  cv::ellipse(shape, centre, axes, 0, 0, 360, 1, cv::FILLED);
  cv::GaussianBlur(shape, shape, {}, blur);
  picture += levels * shape;
  truth.setTo(255, shape > 0.5);
}

}  // namespace rpca::test
