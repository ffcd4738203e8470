#include "rpca/engine.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "image/grid.hpp"
#include "rpca/options.hpp"
#include "rpca/plate.hpp"
#include "stream/consensus.hpp"
#include "stream/learner.hpp"
#include "stream/observer.hpp"
#include "stream/renderer.hpp"
#include "stream/scene_watch.hpp"
#include "stream/tune.hpp"

namespace rpca {


class Engine::Impl {
 public:
  Impl(const VideoFormat& format, const Settings& settings, Pacing pacing)
      : settings{settings}, pacing{pacing}, geometry{format, {0, 8}}, workers{settings.threads, pacing}, observer{geometry}, renderer{geometry}, reduce{geometry} {}

  Picture picture_of(ConstFrameView frame) const {
    Picture picture{geometry};
    copy_frame(geometry.full.format(), frame, picture.full.view());
    reduce(frame, picture.grid.view());
    return picture;
  }

  void begin(Picture picture, double time) {
    learner.reset();
    learner.emplace(geometry, settings, workers, std::move(picture), time);
    observer.expect(learner->model());
  }

  void replay(std::vector<Survey::Shot> shots) {
    learner->vouch(clock.now() - settings.history);
    workers.run([&] {
      for (int pass = 0; pass < 2; ++pass)
        for (auto& shot : shots) {
          const Observation& seen = observer.observe(shot.picture.full.view(), learner->model(), learner->noise(), settings);
          learner->habits().learn(seen, 0.1, 0, 1e9);
          if (pass == 1) { learner->add_sample(seen, shot.time); shot.picture = {}; }
        }
    });
    learner->update_now(stats);
    observer.expect(learner->model());
  }

  void prime() {
    std::vector<Survey::Shot> shots = survey->take();
    survey.reset();
    Picture picture;
    workers.run([&] { picture = consensus(geometry, shots, settings); });
    begin(std::move(picture), clock.now());
    replay(std::move(shots));
  }

  const FrameReport& split(ConstFrameView frame, double time, const Outputs& outputs) {
    clock.advance(time);
    if (survey) prime();
    if (!learner) begin(picture_of(frame), clock.now());
    if (!settings.freeze) learner->collect_update(pacing, stats);
    const Observation& seen = observer.last();
    const auto observe = [&] { observer.observe(frame, learner->model(), learner->noise(), settings); };
    workers.run(observe);
    report.scene_change = !settings.freeze && scene_watch.is_new_scene(seen, clock.now());
    if (!settings.freeze && SceneWatch::in_doubt(seen) && remembered && !TUNE(no_recall, 0)) {
      if (!scout) scout.emplace(geometry);
      scout->expect(*remembered);
      const Observation& then = scout->observe(frame, *remembered, learner->noise(), settings);
      if (TUNE(dbg, 0)) printf("%.2f now %.2f %.2f exp %.2f then %.2f %.2f exp %.2f\n", clock.now() * 25, seen.coverage, seen.lost_texture, seen.exposure, then.coverage, then.lost_texture, then.exposure);
      if (then.lost_texture < 0.6 && then.coverage < 0.5 * seen.coverage) {
        Picture picture{geometry};
        Projector projector;
        projector.prepare(remembered->full(), then.lighting);
        projector.draw(picture.full.view());
        reduce(picture.full.view(), picture.grid.view());
        remembered = learner->model();
        begin(std::move(picture), clock.now());
        learner->habits().trust_all();
        report.scene_change = true;
        workers.run(observe);
      }
    }
    if (report.scene_change && SceneWatch::in_doubt(seen)) {
      remembered = learner->model();
      begin(picture_of(frame), clock.now());
      workers.run(observe);
    }
    workers.run([&] {
      cv::Mat1b mask = seen.mask;
      if (!zone_cells.empty()) mask = mask & ~zone_cells;
      renderer.render(frame, learner->model().full(), seen, mask, zones, outputs);
      regions.find(mask);
      report.objects.clear();
      report.coverage = 0;
      const int cell = geometry.full.cell();
      for (const auto& region : regions.regions()) {
        const cv::Rect box = cv::Rect{region.box.tl() * cell + cv::Point{seen.shift.x, seen.shift.y}, region.box.size() * cell} & cv::Rect{{}, size_of(geometry.full.format())};
        report.objects.push_back({box.x, box.y, box.width, box.height, double(region.area) / mask.total()});
        report.coverage += report.objects.back().area;
      }
      std::ranges::stable_sort(report.objects, std::greater{}, &Object::area);
      report.reliable = (settings.freeze || learner->age(clock.now()) > 1) && !SceneWatch::in_doubt(seen) && seen.light_step < 0.1;
      if (!settings.freeze) learner->learn(seen, clock);
    });
    if (!settings.freeze && !deferred) learner->start_update_if_due(clock);
    ++stats.frames;
    return report;
  }

  Settings settings;
  Pacing pacing;
  Geometry geometry;
  Workers workers;
  Clock clock;
  Clock survey_clock;
  Observer observer;
  std::optional<Observer> scout;
  Renderer renderer;
  Reducer reduce;
  SceneWatch scene_watch;
  std::optional<Survey> survey;
  std::optional<Model> remembered;
  std::optional<Learner> learner;
  Frame zones;
  cv::Mat1b zone_cells;
  Regions regions;
  FrameReport report;
  EngineStats stats;
  bool deferred = false;
};

Engine::Engine(const VideoFormat& format, const Settings& settings, Pacing pacing) {
  validate(format);
  validate(settings);
  impl_ = std::make_unique<Impl>(format, settings, pacing);
}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

const FrameReport& Engine::split(ConstFrameView frame, double time, const Outputs& outputs) { return impl_->split(frame, time, outputs); }

void Engine::preview(ConstFrameView frame, double time) {
  Impl& e = *impl_;
  if (e.learner) return;
  if (!e.survey) e.survey.emplace(e.geometry, e.settings.window);
  e.survey_clock.advance(time);
  e.workers.run([&] { e.survey->add(frame, e.clock.now() + e.survey_clock.now()); });
}

void Engine::adjust(const Settings& settings) {
  validate(settings);
  impl_->settings.sensitivity = settings.sensitivity;
  impl_->settings.hold = settings.hold;
  impl_->settings.shadows = settings.shadows;
  impl_->settings.freeze = settings.freeze;
}

void Engine::ignore(const Frame& zones) {
  Impl& e = *impl_;
  e.zones = {};
  e.zone_cells.release();
  if (!zones.view()) return;
  e.zones = Frame{format().mask_format()};
  cv::Mat1b full = plane_of(e.zones);
  cv::resize(plane_of(zones) > 127, full, full.size(), 0, 0, cv::INTER_NEAREST);
  cv::resize(full, e.zone_cells, size_of(e.geometry.grid.format()), 0, 0, cv::INTER_NEAREST);
}

void Engine::defer_updates(bool defer) { impl_->deferred = defer; }
void Engine::reset() { impl_->learner.reset(); impl_->survey.reset(); impl_->remembered.reset(); impl_->stats.samples = impl_->stats.rank = 0; }
void Engine::cancel() { impl_->workers.stop_job(); }

Snapshot Engine::snapshot() const {
  Snapshot snapshot{format(), {}};
  if (!impl_->learner) return snapshot;
  for (const Sample& sample : impl_->learner->idle_window().samples()) {
    snapshot.samples.push_back({std::max(impl_->clock.now() - sample.time, 0.0), Frame{format(), sample.picture.full.view()}});
  }
  return snapshot;
}

void Engine::restore(const Snapshot& snapshot) {
  Impl& e = *impl_;
  if (snapshot.samples.empty()) throw std::invalid_argument("the saved model has no samples");
  if (snapshot.format.pixel != format().pixel || size_of(snapshot.format) != size_of(format())) {
    throw std::invalid_argument(fmt::format("the saved model is for {}x{} {}, but the video is {}x{} {}", snapshot.format.width, snapshot.format.height, snapshot.format.pixel->name, format().width, format().height, format().pixel->name));
  }
  reset();
  std::vector<Survey::Shot> shots;
  for (const auto& sample : snapshot.samples) shots.push_back({e.clock.now() - sample.age, e.picture_of(sample.picture.view()), {}});
  e.begin(std::move(shots.back().picture), shots.back().time);
  shots.pop_back();
  e.replay(std::move(shots));
}

EngineStats Engine::stats() const {
  EngineStats stats = impl_->stats;
  stats.model_age = impl_->learner ? stats.model_age + impl_->clock.now() : 0;
  return stats;
}
const VideoFormat& Engine::format() const { return impl_->geometry.full.format(); }

class PlateMaker::Impl {
 public:
  Engine engine;
};

PlateMaker::PlateMaker(const VideoFormat& format, const Settings& settings) : impl_{new Impl{{format, settings}}} {}
PlateMaker::PlateMaker(PlateMaker&&) noexcept = default;
PlateMaker& PlateMaker::operator=(PlateMaker&&) noexcept = default;
PlateMaker::~PlateMaker() = default;
void PlateMaker::add(ConstFrameView frame, double time) { impl_->engine.preview(frame, time); }
Frame PlateMaker::finish() {
  Engine::Impl& e = *impl_->engine.impl_;
  if (!e.survey) throw std::invalid_argument("there is no frame to make a plate from");
  e.prime();
  std::vector<Coefficients> lights;
  for (const Sample& sample : e.learner->idle_window().samples()) lights.push_back(sample.coefficients);
  std::ranges::sort(lights);
  Frame plate{e.geometry.full.format()};
  Projector projector;
  projector.prepare(e.learner->model().full(), {.coefficients = lights[lights.size() / 2], .gain = {}});
  projector.draw(plate.view());
  return plate;
}

}  // namespace rpca
