#include "engine/scene_keeper.hpp"

#include <cmath>
#include <utility>

#include "engine/limits.hpp"
#include "image/grid.hpp"
#include "model/ablation.hpp"
#include "plate/empty_scene.hpp"

namespace rpca {
namespace {

// Drops the shots from a cover on. Returns whether there was one.
bool drop_covered(std::vector<Shot>& shots) {
  CoverWatch watch;
  const auto covered = [&](const Shot& shot) { return watch.is_covered(shot.picture.grid, shot.time); };
  if (std::ranges::none_of(shots, covered)) return false;
  std::erase_if(shots, [&](const Shot& shot) { return shot.time >= watch.lost_since(); });
  return true;
}

}  // namespace

Context::Context(const VideoFormat& format, const Settings& settings, Pacing pacing)
    : settings{settings},
      pacing{pacing},
      format{format},
      geometry{checked_geometry(format, settings)},
      workers{settings.threads, pacing},
      analyser{std::make_unique<Analyser>(geometry, settings)} {}

bool SceneKeeper::prepare(ConstFrameView frame) {
  ++frames_;
  previews_ahead_ = std::max<std::int64_t>(previews_ahead_ - 1, 0);
  if (context_.geometry.full.format() == context_.format) follow_levels(frame);
  const bool surveyed = survey_.has_value();
  if (surveyed) begin_from_survey(true);
  if (!learner_) start_over(frame);
  if (!context_.settings.freeze && learner_->collect_update(context_.pacing)) ++solves_;
  return surveyed;
}

void SceneKeeper::preview(ConstFrameView frame, double timestamp) {
  ++previews_ahead_;
  if (!frame) return;
  const Settings& settings = context_.settings;
  if (!learner_) {
    follow_levels(frame);
    if (!survey_) {
      survey_.emplace(context_.geometry, settings.window, settings.steady);
      survey_clock_ = Clock{Clock::Holes::kKeep};
    }
    survey_clock_.advance(timestamp);
    context_.workers.run([&] { survey_->add(frame, survey_clock_.now()); });
    return;
  }
  const Clock& clock = context_.clock;
  const double lead = clock.lead(timestamp);
  const double time =
      clock.now() +
      std::min(lead > 0 ? lead : static_cast<double>(previews_ahead_) * clock.frame_time(), settings.history);
  if (settings.freeze || !learner_->wants_sample(time)) return;
  context_.workers.run([&] {
    const Observation seen = analyse(scout(), frame, learner_->model());
    if (!seen.in_doubt()) learner_->add_sample(seen, time);
  });
}

std::optional<Observation> SceneKeeper::glance(ConstFrameView frame) {
  if (!learner_) return std::nullopt;
  context_.workers.run([&] { analyse(scout(), frame, learner_->model()); });
  return scout().last();
}

Observation SceneKeeper::analyse(Analyser& analyser, ConstFrameView frame, const Model& against) {
  return analyser.analyse_alone(frame, against, learner_->history().noise(), context_.settings);
}

Analyser& SceneKeeper::scout() { return scout_ ? *scout_ : scout_.emplace(context_.geometry, context_.settings); }

void SceneKeeper::begin(Pyramid picture) {
  learner_.reset();
  scene_watch_ = {};
  context_.workers.run([&] {
    learner_.emplace(context_.geometry, context_.settings, context_.workers, std::move(picture), context_.clock.now());
    context_.analyser->restart(learner_->model());
  });
}

void SceneKeeper::resize(const VideoFormat& format) {
  learner_.reset();
  Geometry& geometry = context_.geometry;
  if (format == geometry.full.format()) return;
  last_scene_.reset();
  scout_.reset();
  const Levels levels = geometry.full.levels();
  geometry = {format, geometry.full.cell()};
  geometry.full.set_levels(levels);
  context_.analyser = std::make_unique<Analyser>(geometry, context_.settings);
}

void SceneKeeper::begin_on(Ground ground, const Learner::Maturity& maturity) {
  start_over(ground.picture.view());
  learner_->resume(std::move(ground.lore), std::move(ground.unknown), maturity);
}

void SceneKeeper::start_over(ConstFrameView frame) { begin(pyramid_of(context_.geometry, frame)); }

bool SceneKeeper::begin_from_whole_survey() {
  if (!survey_) return false;
  begin_from_survey(false);
  return true;
}

void SceneKeeper::begin_from_survey(bool for_first_frame) {
  std::vector<Shot> shots = std::move(survey_->shots());
  Glimpses glimpses = survey_->take_glimpses();
  survey_.reset();
  if (for_first_frame && drop_covered(shots)) glimpses = {};
  // However long the survey, the window must have room for what comes after `history`.
  const double squeeze = std::min(context_.settings.history / shots.back().time, 1.0);
  for (Shot& shot : shots) shot.time = context_.clock.now() + squeeze * shot.time;
  EmptyScene scene;
  const auto begin_from_shots = [&] {
    context_.workers.run([&] { scene = find_empty_scene(context_.geometry, shots, std::exchange(glimpses, {})); });
    begin(std::move(scene.picture));
  };
  begin_from_shots();
  if (for_first_frame && !scene.mostly_hidden && keep_first_scene(shots)) begin_from_shots();
  constexpr double kTellingSeconds = 2;
  if (shots.back().time - shots.front().time >= kTellingSeconds) learner_->skip_warm_up();
  if (scene.mostly_hidden) shots.clear();
  replay(std::move(shots));
}

// Drops the shots after a cut, if the model is of what came after it. Returns whether it did.
bool SceneKeeper::keep_first_scene(std::vector<Shot>& shots) {
  SceneWatch watch;
  bool other_scene = false;
  auto shot = shots.begin();
  context_.workers.run([&] {
    for (; shot != shots.end(); ++shot) {
      const Observation seen = analyse(*context_.analyser, shot->picture.full.view(), learner_->model());
      if (!seen.in_doubt()) break;
      other_scene |= watch.is_new_scene(seen, shot->time);
    }
  });
  if (other_scene) shots.erase(shot, shots.end());
  return other_scene;
}

// Shows the shots to a new learner: once for their noise, and again to become its samples.
void SceneKeeper::replay(std::vector<Shot> shots) {
  constexpr float kSecondsPerShot = 0.15F;
  Analyser& analyser = *context_.analyser;
  const auto look_at = [&](const Shot& shot) { return analyse(analyser, shot.picture.full.view(), learner_->model()); };
  context_.workers.run([&] {
    if (!shots.empty()) learner_->calibrate(look_at(shots[shots.size() / 2]));
    for (const bool keep : {false, true}) {
      for (Shot& shot : shots) {
        const Observation seen = look_at(shot);
        const bool fits = !seen.in_doubt();
        if (fits) learner_->history().learn(seen, kSecondsPerShot);
        if (fits && keep) learner_->add_sample(seen, shot.time);
        if (keep) shot.picture = {};
      }
    }
  });
  if (learner_->update_now(context_.clock.now())) ++solves_;
  analyser.restart(learner_->model());
  learner_->history().vouch(analyser.light_meter.last().background, 0);
}

bool SceneKeeper::follow_scene(ConstFrameView frame, const Observation& seen) {
  if (recall_last_scene(frame, seen)) return true;
  if (!scene_watch_.is_new_scene(seen, context_.clock.now())) return false;
  last_scene_ = learner_->model();
  start_over(frame);
  return true;
}

// Where a gain can follow the lights going out, there is no new scene, but the lit one is worth keeping all the same.
void SceneKeeper::mind_the_dark(const Observation& seen) {
  const bool dark = seen.is_out_of_reach() && seen.light.exposure < 1;
  if (dark && !was_dark_) last_scene_ = learner_->model();
  was_dark_ = dark;
}

// Lights go off and on again. Whoever turns them on is in the picture, so it helps to know the lit room already.
bool SceneKeeper::recall_last_scene(ConstFrameView frame, const Observation& seen) {
  // The last scene must leave this share of the foreground, or hardly more where the light is out of reach.
  constexpr float kClearlyLess = 0.7F;
  constexpr float kHardlyMore = 0.01F;
  constexpr float kMostLostTexture = 0.6F;
  // After a cover or a dazzle the model is blank, and much of any scene fits that. So each rise of the mask gets a try.
  constexpr float kRise = 0.1F;
  coverage_at_recall_ = std::min(coverage_at_recall_, seen.found.coverage);
  if (!last_scene_ || !uses("recall")) return false;
  if (!seen.in_doubt() && seen.found.coverage < coverage_at_recall_ + kRise) return false;
  coverage_at_recall_ = seen.found.coverage;
  context_.workers.run([&] { analyse(scout(), frame, *last_scene_); });
  const Observation recalled = scout().last();
  const float enough = seen.is_out_of_reach() ? seen.found.coverage + kHardlyMore : kClearlyLess * seen.found.coverage;
  if (recalled.in_doubt() || recalled.light.lost_texture > kMostLostTexture || recalled.found.coverage > enough) {
    return false;
  }
  // While the exposure settles the scene is too bright, and a picture in that light would be clipped for good.
  Coefficients light = recalled.light.lighting.coefficients;
  const float excess = std::max(light[0], 1.0F);
  for (float& coefficient : light) coefficient /= excess;
  Pyramid picture = last_scene_->draw({.coefficients = light, .gain = {}});
  last_scene_ = learner_->model();
  begin(std::move(picture));
  learner_->history().vouch(recalled.view.grid, 0);
  return true;
}

void SceneKeeper::follow_levels(ConstFrameView frame) {
  const std::optional<Levels> levels = level_finder_.measure(context_.geometry.full, frame);
  if (!levels) return;
  Geometry& geometry = context_.geometry;
  // Models hold bytes too, so they are made again from their pictures.
  Snapshot learned = snapshot();
  const Frame last_picture = last_scene_ ? last_scene_->draw({}).full : Frame{};
  learner_.reset();
  geometry.full.set_levels(*levels);
  if (last_scene_) last_scene_.emplace(geometry, pyramid_of(geometry, last_picture.view()));
  if (survey_) {
    for (Shot& shot : survey_->shots()) shot.picture = pyramid_of(geometry, shot.picture.full.view());
  }
  std::erase_if(learned.samples, [&](const Snapshot::Sample& sample) {
    return is_mostly_clipped(geometry.full, sample.picture.view());
  });
  if (!learned.samples.empty()) begin_from_samples(learned);
}

Snapshot SceneKeeper::snapshot() const {
  return learner_ ? learner_->snapshot(context_.clock.now()) : Snapshot{context_.geometry.full.format(), {}};
}

void SceneKeeper::restore(const Snapshot& snapshot) {
  learner_.reset();
  last_scene_.reset();
  survey_.reset();
  level_finder_ = {};
  for (const Snapshot::Sample& sample : snapshot.samples) follow_levels(sample.picture.view());
  begin_from_samples(snapshot);
}

void SceneKeeper::begin_from_samples(const Snapshot& snapshot) {
  std::vector<Shot> shots;
  shots.reserve(snapshot.samples.size());
  for (const Snapshot::Sample& sample : snapshot.samples) {
    shots.push_back({context_.clock.now() - sample.age, pyramid_of(context_.geometry, sample.picture.view()), {}});
  }
  // The newest sample may be a flash that no update has seen yet.
  const auto start = shots.end() - std::min<std::ptrdiff_t>(std::ssize(shots) / 2, kSamplesOnProbation) - 1;
  begin(std::move(start->picture));
  shots.erase(start);
  learner_->skip_warm_up();
  replay(std::move(shots));
}

void SceneKeeper::reset() {
  learner_.reset();
  last_scene_.reset();
  survey_.reset();
  level_finder_ = {};
}

EngineStats SceneKeeper::stats() const {
  EngineStats stats{.frames = frames_, .solves = solves_};
  if (learner_) learner_->describe(context_.clock.now(), stats);
  return stats;
}

}  // namespace rpca
