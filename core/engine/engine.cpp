#include "rpca/engine.hpp"

#include <chrono>
#include <utility>

#include "detect/polarity_sieve.hpp"
#include "engine/camera.hpp"
#include "engine/limits.hpp"
#include "engine/renderer.hpp"
#include "engine/scene_keeper.hpp"
#include "image/grid.hpp"
#include "learn/damage_watch.hpp"
#include "model/ablation.hpp"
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
    seconds_ = static_cast<float>(clock.now() > before ? clock.now() - before : clock.frame_time());
    report_.scene_change = false;
    const bool surveyed = scene.prepare(frame);
    // Each frame's light and shift start from the last one's, which says nothing if that was garbage.
    if (std::exchange(was_damaged_, is_damaged) && !is_damaged) analyser->restart(scene.learner().model());

    if (camera.moves() && !camera.follow(frame, is_damaged)) return pass_over(frame, outputs);
    look(frame, outputs);
    // What a look shows may change the model, which takes another.
    const auto look_again = [&] {
      parts_->judge.clear();
      look(frame, outputs);
    };
    const bool damaged = parts_->damage_watch.is_damaged(analyser->last(), clock.now()) || is_damaged;
    const bool learns = !settings.freeze && !damaged;
    if (camera.moves()) camera.note(analyser->last());
    const bool may_set_off = !camera.moves() && settings.steady && uses("steadying") && !damaged;
    if (may_set_off && camera.reconsider(frame, analyser->last())) look_again();
    if (surveyed && !camera.moves() && scene.learner().absorb_ghosts_at_once(analyser->last())) look_again();
    if (learns && !camera.moves() && scene.follow_scene(frame, analyser->last())) {
      report_.scene_change = true;
      camera.forget();
      tracker.clear();
      look_again();
    }

    const Observation seen = analyser->last();
    const Observation shown = sieve_.sift(seen, settings.polarity);
    track(shown, damaged);
    workers.run([&] { parts_->renderer.draw_objects(frame, shown, objects.zones(), outputs); });

    if (!learns) return report_;
    if (!camera.moves()) scene.mind_the_dark(seen);
    workers.run([&] { scene.learner().learn(seen, clock); });
    if (!defers_updates) scene.learner().start_update_if_due(clock, camera.moves());
    return report_;
  }

  void draw_background(FrameView out) {
    const Observation seen = analyser->last();
    workers.run([&] { parts_->renderer.draw_scene({}, seen.view, seen.light.projector, {out, {}, {}, {}}); });
  }

  std::optional<std::vector<Object>> glance(ConstFrameView frame) {
    const std::optional<Observation> seen = camera.moves() ? std::nullopt : scene.glance(frame);
    if (!seen || seen->in_doubt()) return std::nullopt;
    objects.find(*seen, scene.learner().history(), settings.freeze);
    return objects.objects(seen->view.to_frame());
  }

  void forget() {
    camera.forget();
    parts_->judge.clear();
    tracker.clear();
  }

  const Layout frame_layout{geometry.full};
  SceneKeeper scene{*this};
  Camera camera{*this, scene};
  Tracker tracker{size_of(format)};
  ObjectFinder objects{frame_layout};
  bool defers_updates = false;
  bool is_damaged = false;
  std::chrono::duration<double> track_time{};

 private:
  /// What has the model's size.
  struct Parts {
    Parts(const Layout& frame, const Layout& model)
        : judge{size_of(model.format()) / kQuad}, damage_watch{model.cell()}, renderer{frame, model} {}

    TravelJudge judge;
    DamageWatch damage_watch;
    Renderer renderer;
  };

  void keep_up_with_camera() {
    const Camera::News news = camera.take_news();
    report_.scene_change |= news.scene_change;
    if (news.started_over) tracker.clear();
    if (!news.moved) return;
    tracker.move(*news.moved, size_of(geometry.full.format()));
    parts_ = std::make_unique<Parts>(frame_layout, geometry.full);
  }

  void look(ConstFrameView frame, const Outputs& outputs) {
    keep_up_with_camera();
    const Model& model = scene.learner().model();
    const Noise& noise = scene.learner().history().noise();
    Detector& detector = analyser->detector;
    workers.run([&] {
      Registration& view = camera.moves() ? camera.place(frame, objects.zone_quads())
                                          : analyser->stabiliser.locate(frame, analyser->light_meter.last().background);
      const Light& light = analyser->light_meter.measure(view, model, noise, detector.last());
      side_by_side(
          [&] {
            const auto blobs = detector.find_blobs(view, light, noise, settings);
            detector.conclude(view, parts_->judge.update(blobs, static_cast<float>(clock.frame_time())));
          },
          [&] { parts_->renderer.draw_scene(frame, view, light.projector, outputs); },
          parts_->renderer.cost_of(outputs));
    });
    analyser->light_meter.get_used_to(analyser->last());
    if (analyser->last().has_light_jumped()) parts_->judge.forget_travel();
  }

  // Nothing is known of a frame that has no place on the model.
  const FrameReport& pass_over(ConstFrameView frame, const Outputs& outputs) {
    workers.run([&] { parts_->renderer.draw_unplaced(frame, outputs); });
    report_.objects.clear();
    report_.coverage = 0;
    report_.reliable = false;
    report_.adrift = camera.is_adrift();
    tracker.update({}, seconds_, Sight::kNone);
    tracker.report(settings, {}, report_);
    return report_;
  }

  void track(const Observation& seen, bool damaged) {
    const auto start = std::chrono::steady_clock::now();
    const Homography to_frame = seen.view.to_frame();
    const auto pieces = objects.find(seen, scene.learner().history(), settings.freeze);
    report_.objects = objects.objects(to_frame);
    report_.coverage = total_area(report_.objects);
    const bool calm = is_calm(seen) && !damaged;
    report_.reliable = calm && (settings.freeze || scene.learner().is_warm());
    report_.adrift = camera.is_adrift();
    std::ranges::copy((to_frame * camera.scene_to_model()).matrix.val, report_.scene_to_frame.begin());

    const bool blind = is_damaged || (!calm && seen.in_doubt());
    tracker.update(pieces, seconds_, blind ? Sight::kNone : report_.reliable ? Sight::kClear : Sight::kDoubtful);
    tracker.report(settings, to_frame, report_);
    track_time = std::chrono::steady_clock::now() - start;
  }

  // An upset that lasts is no passing light, and must not silence the alarms for good.
  bool is_calm(const Observation& seen) {
    constexpr double kLongestUpset = 2;
    upset_since_ = seen.is_upset() ? upset_since_.value_or(clock.now()) : std::optional<double>{};
    return !upset_since_ || clock.now() - *upset_since_ > kLongestUpset;
  }

  std::unique_ptr<Parts> parts_ = std::make_unique<Parts>(frame_layout, geometry.full);
  PolaritySieve sieve_;
  float seconds_ = 0;  // since the last frame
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
  impl_->scene.preview(impl_->is_damaged || impl_->camera.moves() ? ConstFrameView{} : frame, time);
}

std::optional<std::vector<Object>> Engine::glance(ConstFrameView frame) { return impl_->glance(frame); }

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
  impl_->forget();
  impl_->scene.reset();
}

void Engine::cancel() { impl_->workers.stop_job(); }
Snapshot Engine::snapshot() const { return impl_->camera.in_view(impl_->scene.snapshot()); }
void Engine::restore(const Snapshot& snapshot) {
  check_fit(snapshot, impl_->format);
  impl_->forget();
  impl_->scene.restore(snapshot);
}

EngineStats Engine::stats() const {
  EngineStats stats = impl_->scene.stats();
  stats.track_seconds = impl_->track_time.count();
  return stats;
}

const VideoFormat& Engine::format() const { return impl_->format; }

}  // namespace rpca
