#include "core/engine/playback.hpp"

#include <algorithm>

namespace rpca::test {

Playback::Playback(const Script& script, const Settings& settings, Pacing pacing)
    : scene{script}, engine{scene.format(), settings, pacing}, last{scene.format()} {}

Playback& Playback::until(double time) {
  for (int i = static_cast<int>(scores_.size()); i < scene.index(time); ++i) {
    reports.push_back(engine.split(scene.frame(i).view(), scene.time(i), last.outputs()));
    scores_.push_back(score_mask(last.mask, scene.mask(i)));
  }
  return *this;
}

Playback& Playback::preview(double time) {
  for (int i = static_cast<int>(scores_.size()); i < scene.index(time); ++i)
    engine.preview(scene.frame(i).view(), scene.time(i));
  return *this;
}

MaskScore Playback::score(Period period) const {
  MaskScore sum;
  for (int i = 0; i < std::ssize(scores_); ++i) {
    if (period.contains(scene.time(i))) sum += scores_[i];
  }
  return sum;
}

double Playback::worst_extra(Period period) const {
  std::int64_t worst = 0;
  for (int i = 0; i < std::ssize(scores_); ++i) {
    if (period.contains(scene.time(i))) worst = std::max(worst, scores_[i].extra);
  }
  return static_cast<double>(worst) / (scene.format().width * scene.format().height);
}

std::vector<double> Playback::scene_changes() const {
  std::vector<double> times;
  for (int i = 0; i < std::ssize(reports); ++i) {
    if (reports[i].scene_change) times.push_back(scene.time(i));
  }
  return times;
}

PictureError Playback::background_error() const {
  return picture_error(last.background, scene.background(static_cast<int>(scores_.size()) - 1));
}

Actor stopping(Period arrival, Actor look) {
  look.path = {{arrival.from, -look.width, 0.5}, {arrival.until, 0.5, 0.5}};
  return look;
}

}  // namespace rpca::test
