#include "rpca/motion.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "objects/object_finder.hpp"
#include "video/clock.hpp"

namespace rpca {
namespace {

// Sums of frame times fall a rounding error short of the round figures that users set.
constexpr double kSlack = 1e-6;

}  // namespace

std::string_view name(MotionEvent::Kind kind) {
  switch (kind) {
    case MotionEvent::Kind::kMotionStart:
      return "motion-start";
    case MotionEvent::Kind::kMotionEnd:
      return "motion-end";
    case MotionEvent::Kind::kSceneChange:
      break;
  }
  return "scene-change";
}

std::span<const MotionEvent> MotionTracker::update(const FrameReport& report, double time, const Settings& settings) {
  events_.clear();
  const double step = advance(time);
  if (report.scene_change) {
    events_.push_back({.kind = MotionEvent::Kind::kSceneChange, .time = now_, .objects = {}});
  }

  std::vector<Object> objects;
  if (report.reliable) {
    std::ranges::copy_if(report.objects, std::back_inserter(objects),
                         [&](const Object& object) { return object.area >= settings.min_area; });
  }
  if (objects.empty()) {
    note_stillness(report.reliable, step, settings);
  } else {
    note_motion(std::move(objects), step, settings);
  }
  return events_;
}

std::span<const MotionEvent> MotionTracker::finish() {
  events_.clear();
  end_run();
  return events_;
}

double MotionTracker::advance(double time) {
  const double usual = last_step_.value_or(kAssumedFrameTime);
  if (!std::isfinite(time)) {
    now_ = std::isnan(now_) ? 0 : now_ + usual;
    return usual;
  }
  const double step = time - std::exchange(now_, time);
  if (std::isnan(step) || step <= 0) return usual;
  last_step_ = step;
  return is_hole(step, usual) ? usual : step;
}

void MotionTracker::note_motion(std::vector<Object> objects, double step, const Settings& settings) {
  if (run_) {
    run_->credit += step;
    run_->end.duration += std::exchange(run_->quiet, 0) + step;
  } else {
    run_ = Run{.start = now_, .end = {.kind = MotionEvent::Kind::kMotionEnd, .objects = {}}};
  }
  run_->end.time = now_;

  const double area = total_area(objects);
  if (!run_->announced && run_->credit + kSlack >= settings.min_duration) {
    run_->announced = true;
    events_.push_back({.kind = MotionEvent::Kind::kMotionStart, .time = run_->start, .area = area, .objects = objects});
  }
  if (area >= run_->end.area) {
    run_->end.area = area;
    run_->end.objects = std::move(objects);
  }
}

void MotionTracker::note_stillness(bool reliable, double step, const Settings& settings) {
  if (!run_) return;
  run_->credit -= step;
  run_->quiet += step;
  // What moved just before the whole picture changed was most likely the start of that change.
  const bool over = run_->announced ? run_->quiet + kSlack >= settings.quiet_time : !reliable || run_->credit < kSlack;
  if (over) end_run();
}

void MotionTracker::end_run() {
  if (run_ && run_->announced) events_.push_back(std::move(run_->end));
  run_.reset();
}

}  // namespace rpca
