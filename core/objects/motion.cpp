#include "rpca/motion.hpp"

#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "video/clock.hpp"

namespace rpca {
namespace {

// Sums of frame times fall a rounding error short of the round figures that users set.
constexpr double kSlack = 1e-6;
// An object that the frame's edge cuts off makes a poor picture, even though it is near and so large.
constexpr double kWorthAtEdge = 0.1;

}  // namespace

class MotionTracker::Impl {
 public:
  /// Motion from its first frame on, whether or not it becomes an event.
  struct Run {
    double start = 0;
    double credit = 0;  ///< seconds with motion less seconds without, so that one missed frame does not start it over
    double quiet = 0;
    double best_worth = 0;
    bool announced = false;
    MotionEvent end{.kind = MotionEvent::Kind::kMotionEnd};
  };

  void update(const FrameReport& report, double time, const Settings& settings) {
    const double step = advance(time);
    if (report.scene_change) events.push_back({.kind = MotionEvent::Kind::kSceneChange, .time = now_});
    std::vector<Track> objects;
    for (const Object& object : report.objects) {
      if (report.reliable && object.area >= settings.min_area) objects.push_back({object});
    }
    if (objects.empty()) {
      note_stillness(report.reliable, step, settings);
    } else {
      note_motion(std::move(objects), step, settings);
    }
  }

  void end_run() {
    if (run && run->announced) events.push_back(std::move(run->end));
    run.reset();
  }

  VideoFormat format;
  Site site;
  std::optional<Run> run;
  std::vector<MotionEvent> events;
  bool at_best_frame = false;

 private:
  /// Moves to the frame at `time`, and returns the seconds that count as having passed.
  double advance(double time) {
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

  void note_motion(std::vector<Track> objects, double step, const Settings& settings) {
    if (run) {
      run->credit += step;
      run->end.duration += std::exchange(run->quiet, 0) + step;
    } else {
      run = Run{.start = now_};
    }
    run->end.time = now_;

    double area = 0;
    double worth = 0;
    for (const Track& object : objects) {
      const bool at_edge = object.x == 0 || object.y == 0 || object.x + object.width == format.width ||
                           object.y + object.height == format.height;
      area += object.area;
      worth += at_edge ? kWorthAtEdge * object.area : object.area;
    }
    if (!run->announced && run->credit + kSlack >= settings.min_duration) {
      run->announced = true;
      events.push_back({.time = run->start, .area = area, .objects = objects, .best_time = now_});
    }
    at_best_frame = run->announced && worth > run->best_worth;
    if (!at_best_frame) return;
    run->best_worth = worth;
    run->end.best_time = now_;
    run->end.area = area;
    run->end.objects = std::move(objects);
  }

  void note_stillness(bool reliable, double step, const Settings& settings) {
    if (!run) return;
    run->credit -= step;
    run->quiet += step;
    // What moved just before the whole picture changed was most likely the start of that change.
    if (run->announced ? run->quiet + kSlack >= settings.quiet_time : !reliable || run->credit < kSlack) end_run();
  }

  double now_ = std::numeric_limits<double>::quiet_NaN();
  std::optional<double> last_step_;
};

MotionTracker::MotionTracker() : impl_{std::make_unique<Impl>()} {}
MotionTracker::MotionTracker(MotionTracker&&) noexcept = default;
MotionTracker& MotionTracker::operator=(MotionTracker&&) noexcept = default;
MotionTracker::~MotionTracker() = default;

void MotionTracker::set_format(const VideoFormat& format) { impl_->format = format; }

std::span<const MotionEvent> MotionTracker::update(const FrameReport& report, double time, const Settings& settings) {
  impl_->events.clear();
  impl_->at_best_frame = false;
  impl_->update(report, time, settings);
  return impl_->events;
}

std::span<const MotionEvent> MotionTracker::finish() {
  impl_->events.clear();
  impl_->at_best_frame = false;
  impl_->end_run();
  return impl_->events;
}

const Site& MotionTracker::site() const { return impl_->site; }
bool MotionTracker::in_motion() const { return impl_->run && impl_->run->announced; }
bool MotionTracker::at_best_frame() const { return impl_->at_best_frame; }

}  // namespace rpca
