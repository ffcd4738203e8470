#include "rpca/engine.hpp"

#include <chrono>
#include <utility>

#include "detect/polarity_sieve.hpp"
#include "engine/renderer.hpp"
#include "engine/scene_keeper.hpp"
#include "image/grid.hpp"
#include "learn/damage_watch.hpp"
#include "objects/object_finder.hpp"
#include "objects/tracker.hpp"
#include "objects/travel_judge.hpp"
#include "parallel/tasks.hpp"
#include "rpca/options.hpp"

namespace rpca {

class Engine::Impl : public Context {
 public:
  using Context::Context;

  /// A frame's whole way: register, relight, detect, track, render, learn.
  const FrameReport& split(ConstFrameView frame, double timestamp, const Outputs& outputs) {
    const double before = clock.now();
    clock.advance(timestamp);
    const bool surveyed = scene.prepare(frame);
    // Each frame's light and shift start from the last one's, which says nothing if that was garbage.
    if (std::exchange(was_damaged_, is_damaged) && !is_damaged) analyser.restart(scene.learner().model());

    const auto look = [&] {
      const Model& model = scene.learner().model();
      const Noise& noise = scene.learner().history().noise();
      workers.run([&] {
        Registration& view = analyser.stabiliser.locate(frame, analyser.light_meter.last().background);
        const Light& light = analyser.light_meter.measure(view, model, noise, analyser.detector.last());
        side_by_side(
            [&] {
              const auto blobs = analyser.detector.find_blobs(view, light, noise, settings);
              const auto verdicts = judge.update(blobs, static_cast<float>(clock.frame_time()));
              analyser.detector.conclude(view, verdicts);
            },
            [&] { renderer_.draw_scene(frame, view.shift, light.projector, outputs); });
      });
      analyser.light_meter.get_used_to(analyser.last());
      return analyser.last();
    };
    // What a look shows may change the model. The next look then overwrites what `seen` refers to.
    const auto look_again = [&] {
      judge.clear();
      look();
    };
    const Observation seen = look();
    if (surveyed && scene.learner().absorb_ghosts_at_once(seen)) look_again();
    const bool damaged = damage_watch_.is_damaged(seen, clock.now()) || is_damaged;
    const bool learns = !settings.freeze && !damaged;
    report_.scene_change = learns && scene.follow_scene(frame, seen);
    if (report_.scene_change) look_again();
    if (seen.has_light_jumped()) judge.forget_travel();

    const Observation shown = sieve_.sift(seen, settings.polarity);
    track(shown, clock.now() - before, damaged);
    workers.run([&] { renderer_.draw_objects(frame, shown, objects.zones(), outputs); });

    if (!learns) return report_;
    scene.mind_the_dark(seen);
    workers.run([&] { scene.learner().learn(seen, clock); });
    if (!defers_updates) scene.learner().start_update_if_due(clock);
    return report_;
  }

  void draw_background(FrameView out) {
    const Observation seen = analyser.last();
    workers.run([&] { renderer_.draw_scene({}, seen.view.shift, seen.light.projector, {out, {}, {}, {}}); });
  }

  SceneKeeper scene{*this};
  TravelJudge judge{size_of(geometry.full.format()) / kQuad};
  Tracker tracker{size_of(geometry.full.format())};
  ObjectFinder objects{geometry.full};
  bool defers_updates = false;
  bool is_damaged = false;
  std::chrono::duration<double> track_time{};

 private:
  void track(const Observation& seen, double seconds, bool damaged) {
    const auto start = std::chrono::steady_clock::now();
    const auto pieces = objects.find(seen, scene.learner().history(), settings.freeze);
    report_.objects = objects.objects(seen.view.shift);
    report_.coverage = total_area(report_.objects);
    const bool calm = is_calm(seen) && !damaged;
    report_.reliable = calm && (settings.freeze || scene.learner().is_warm());

    if (report_.scene_change) tracker.clear();
    const bool blind = is_damaged || (!calm && seen.in_doubt());
    const Sight sight = blind ? Sight::kNone : report_.reliable ? Sight::kClear : Sight::kDoubtful;
    tracker.update(pieces, static_cast<float>(seconds > 0 ? seconds : clock.frame_time()), sight);
    tracker.report(settings, seen.view.shift, report_);
    track_time = std::chrono::steady_clock::now() - start;
  }

  // An upset that lasts is no passing light, and must not silence the alarms for good.
  bool is_calm(const Observation& seen) {
    constexpr double kLongestUpset = 2;
    upset_since_ = seen.is_upset() ? upset_since_.value_or(clock.now()) : std::optional<double>{};
    return !upset_since_ || clock.now() - *upset_since_ > kLongestUpset;
  }

  DamageWatch damage_watch_{geometry.full.cell()};
  PolaritySieve sieve_;
  Renderer renderer_{geometry.full};
  bool was_damaged_ = false;
  std::optional<double> upset_since_;
  FrameReport report_;
};

Engine::Engine(const VideoFormat& format, const Settings& settings, Pacing pacing)
    : impl_{std::make_unique<Impl>(format, settings, pacing)} {}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

const FrameReport& Engine::split(ConstFrameView frame, double time, const Outputs& outputs) {
  return impl_->split(frame, time, outputs);
}

void Engine::draw_background(FrameView out) { impl_->draw_background(out); }

void Engine::preview(ConstFrameView frame, double time) {
  impl_->scene.preview(impl_->is_damaged ? ConstFrameView{} : frame, time);
}

void Engine::adjust(const Settings& settings) {
  validate(settings);
  Settings& own = impl_->settings;
  own.sensitivity = settings.sensitivity;
  own.hold = settings.hold;
  own.polarity = settings.polarity;
  own.shadows = settings.shadows;
  own.freeze = settings.freeze;
  own.min_area = settings.min_area;
  own.max_area = settings.max_area;
}

void Engine::ignore(const Frame& zones) { impl_->objects.ignore(zones); }
void Engine::defer_updates(bool defer) { impl_->defers_updates = defer; }
void Engine::set_damaged(bool damaged) { impl_->is_damaged = damaged; }

void Engine::reset() {
  impl_->scene.reset();
  impl_->judge.clear();
  impl_->tracker.clear();
}

void Engine::cancel() { impl_->workers.stop_job(); }
Snapshot Engine::snapshot() const { return impl_->scene.snapshot(); }
void Engine::restore(const Snapshot& snapshot) { impl_->scene.restore(snapshot); }

EngineStats Engine::stats() const {
  EngineStats stats = impl_->scene.stats();
  stats.track_seconds = impl_->track_time.count();
  return stats;
}

const VideoFormat& Engine::format() const { return impl_->geometry.full.format(); }

}  // namespace rpca
