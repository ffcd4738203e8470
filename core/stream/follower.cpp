#include "stream/follower.hpp"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include "image/grid.hpp"
#include "stream/ablation.hpp"
#include "stream/consensus.hpp"
#include "stream/limits.hpp"
#include "stream/settling.hpp"

namespace rpca {

Follower::Follower(const VideoFormat& format, const Settings& settings, Pacing pacing)
    : settings_{settings},
      pacing_{pacing},
      geometry_{checked_geometry(format, settings)},
      workers_{settings.threads, pacing},
      reducer_{geometry_},
      observer_{geometry_} {}

const Observation& Follower::look(ConstFrameView frame, double timestamp, Observer::Meanwhile meanwhile) {
  meanwhile_ = std::move(meanwhile);
  clock_.advance(timestamp);
  ++frames_;
  previews_ahead_ = std::max<std::int64_t>(previews_ahead_ - 1, 0);
  follow_levels(frame);
  const bool surveyed = survey_.has_value();
  if (surveyed) begin_from_survey(true);
  if (!learner_) begin(reducer_.picture_of(frame));
  if (!settings_.freeze && learner_->collect_update(pacing_)) ++solves_;
  observe(frame);
  if (surveyed) {
    // What stays for most of the survey but has not come yet would be a ghost in the first frames.
    learner_->habits().vouch(observer_.last().grid, kSettlingSeconds);
    if (learner_->adopt_settled(observer_.last())) observe(frame);
    learner_->habits().vouch(observer_.last().grid, 0);
  }
  scene_changed_ = false;
  if (!settings_.freeze) follow_scene(frame);
  const Observation& seen = observer_.last();
  upset_since_ = SceneWatch::is_upset(seen) ? upset_since_.value_or(clock_.now()) : std::optional<double>{};
  return seen;
}

void Follower::learn() {
  if (settings_.freeze) return;
  workers_.run([&] { learner_->learn(observer_.last(), clock_); });
  if (!defers_updates_) learner_->start_update_if_due(clock_);
}

void Follower::preview(ConstFrameView frame, double timestamp) {
  ++previews_ahead_;
  follow_levels(frame);
  if (!learner_) {
    if (!survey_) {
      survey_.emplace(geometry_, settings_.window);
      survey_clock_ = Clock{Clock::Holes::kKeep};
    }
    survey_clock_.advance(timestamp);
    workers_.run([&] { survey_->add(frame, survey_clock_.now()); });
    return;
  }
  const double lead = clock_.lead(timestamp);
  const double time =
      clock_.now() +
      std::min(lead > 0 ? lead : static_cast<double>(previews_ahead_) * clock_.frame_time(), settings_.history);
  if (settings_.freeze || !learner_->wants_sample(time)) return;
  workers_.run([&] {
    const Observation& seen = observe_alone(scout(), frame, model());
    if (!SceneWatch::in_doubt(seen)) learner_->add_sample(seen, time);
  });
}

void Follower::observe(ConstFrameView frame) {
  workers_.run([&] { observer_.observe(frame, model(), learner_->habits().noise(), settings_, meanwhile_); });
}

// For a frame that does not follow on the observer's last one.
const Observation& Follower::observe_alone(Observer& observer, ConstFrameView frame, const Model& against) {
  observer.expect(against);
  return observer.observe(frame, against, learner_->habits().noise(), settings_);
}

Observer& Follower::scout() { return scout_ ? *scout_ : scout_.emplace(geometry_); }

void Follower::begin(Picture picture) {
  learner_.reset();
  scene_watch_ = {};
  workers_.run([&] {
    learner_.emplace(geometry_, settings_, workers_, std::move(picture), clock_.now());
    observer_.expect(model());
  });
}

void Follower::begin_from_survey(bool for_first_frame) {
  std::vector<Shot> shots = std::move(survey_->shots());
  survey_.reset();
  // However long the survey, the window must have room for what comes after `history`.
  const double squeeze = std::min(settings_.history / shots.back().time, 1.0);
  for (Shot& shot : shots) shot.time = clock_.now() + squeeze * shot.time;
  const auto begin_from_shots = [&] {
    Picture picture;
    workers_.run([&] { picture = consensus(geometry_, shots); });
    begin(std::move(picture));
  };
  begin_from_shots();
  if (for_first_frame && keep_first_scene(shots)) begin_from_shots();
  constexpr double kTellingSeconds = 2;
  if (shots.back().time - shots.front().time >= kTellingSeconds) learner_->skip_warm_up();
  replay(std::move(shots));
}

// Drops the shots after a cut, if the model is of what came after it. Returns whether it did.
bool Follower::keep_first_scene(std::vector<Shot>& shots) {
  SceneWatch watch;
  bool other_scene = false;
  auto shot = shots.begin();
  workers_.run([&] {
    for (; shot != shots.end(); ++shot) {
      const Observation& seen = observe_alone(observer_, shot->picture.full.view(), model());
      if (!SceneWatch::in_doubt(seen)) break;
      other_scene |= watch.is_new_scene(seen, shot->time);
    }
  });
  if (other_scene) shots.erase(shot, shots.end());
  return other_scene;
}

// Shows the shots to a new learner: once for their noise, and again to become its samples.
void Follower::replay(std::vector<Shot> shots) {
  constexpr float kSecondsPerShot = 0.15F;
  Habits& habits = learner_->habits();
  workers_.run([&] {
    if (!shots.empty())
      learner_->calibrate(observe_alone(observer_, shots[shots.size() / 2].picture.full.view(), model()));
    for (const bool keep : {false, true}) {
      for (Shot& shot : shots) {
        const Observation& seen = observe_alone(observer_, shot.picture.full.view(), model());
        const bool fits = !SceneWatch::in_doubt(seen);
        if (fits) habits.learn(seen, kSecondsPerShot);
        if (fits && keep) learner_->add_sample(seen, shot.time);
        if (keep) shot.picture = {};
      }
    }
  });
  if (learner_->update_now(clock_.now())) ++solves_;
  observer_.expect(model());
  habits.vouch(observer_.last().background, 0);
}

void Follower::follow_scene(ConstFrameView frame) {
  scene_changed_ = recall_last_scene(frame);
  if (!scene_changed_ && scene_watch_.is_new_scene(observer_.last(), clock_.now())) {
    scene_changed_ = true;
    last_scene_ = model();
    begin(reducer_.picture_of(frame));
  }
  if (scene_changed_) observe(frame);
  // Where a gain can follow the lights going out, there is no new scene, but the lit one is worth keeping all the same.
  const bool dark = SceneWatch::is_out_of_reach(observer_.last()) && observer_.last().exposure < 1;
  if (dark && !was_dark_) last_scene_ = model();
  was_dark_ = dark;
}

// Lights go off and on again. Whoever turns them on is in the picture, so it helps to know the lit room already.
bool Follower::recall_last_scene(ConstFrameView frame) {
  const Observation& seen = observer_.last();
  if (!last_scene_ || !SceneWatch::in_doubt(seen) || !uses(Step::kRecall)) return false;
  const Observation& recalled = scout().last();
  workers_.run([&] { observe_alone(scout(), frame, *last_scene_); });
  const float enough = SceneWatch::is_out_of_reach(seen) ? seen.coverage + 0.01F : 0.7F * seen.coverage;
  if (SceneWatch::in_doubt(recalled) || recalled.lost_texture > 0.6F || recalled.coverage > enough) return false;
  Picture picture = last_scene_->draw({.coefficients = recalled.lighting.coefficients, .gain = {}});
  last_scene_ = model();
  begin(std::move(picture));
  learner_->habits().vouch(recalled.grid, 0);
  return true;
}

void Follower::follow_levels(ConstFrameView frame) {
  const std::optional<Levels> levels = gauge_.measure(geometry_.full, frame);
  if (!levels) return;
  const Snapshot learned = snapshot();
  learner_.reset();
  last_scene_.reset();
  geometry_.full.set_levels(*levels);
  if (survey_) {
    for (Shot& shot : survey_->shots()) reducer_(shot.picture.full.view(), shot.picture.grid.view());
  }
  if (!learned.samples.empty()) restore(learned);
}

Frame Follower::plate() {
  if (!survey_) throw std::invalid_argument("there is no frame to make a plate from");
  begin_from_survey(false);
  const std::vector<Sample>& samples = learner_->idle_window().samples();
  Lighting mean{.coefficients = {}, .gain = {}};
  for (const Sample& sample : samples) {
    for (int k = 0; k < kMaxRank; ++k) {
      mean.coefficients[k] += sample.coefficients[k] / static_cast<float>(samples.size());
    }
  }
  return model().draw(mean).full;
}

Snapshot Follower::snapshot() const {
  Snapshot snapshot{geometry_.full.format(), {}};
  if (!learner_) return snapshot;
  const std::vector<Sample>& samples = learner_->idle_window().samples();
  const double now = std::max(clock_.now(), samples.back().time);
  for (const Sample& sample : samples) {
    Frame picture{snapshot.format, sample.picture.full.view()};
    learner_->repaint(sample, picture);
    snapshot.samples.push_back({now - sample.time, std::move(picture)});
  }
  return snapshot;
}

void Follower::restore(const Snapshot& snapshot) {
  const VideoFormat& format = geometry_.full.format();
  if (snapshot.samples.empty()) throw std::invalid_argument("the saved model has no samples");
  for (const Snapshot::Sample& sample : snapshot.samples) {
    const VideoFormat& saved = sample.picture.format();
    if (!sample.picture.view()) throw std::invalid_argument("the saved model has an empty sample");
    if (saved.pixel == format.pixel && size_of(saved) == size_of(format)) continue;
    throw std::invalid_argument(fmt::format("the saved model is for {}x{} {}, but the video is {}x{} {}", saved.width,
                                            saved.height, saved.pixel->name, format.width, format.height,
                                            format.pixel->name));
  }
  learner_.reset();
  last_scene_.reset();
  survey_.reset();
  for (const Snapshot::Sample& sample : snapshot.samples) follow_levels(sample.picture.view());
  std::vector<Shot> shots;
  shots.reserve(snapshot.samples.size());
  for (const Snapshot::Sample& sample : snapshot.samples) {
    shots.push_back({clock_.now() - sample.age, reducer_.picture_of(sample.picture.view()), {}});
  }
  // The newest sample may be a flash that no update has seen yet.
  const auto start = shots.end() - std::min<std::ptrdiff_t>(std::ssize(shots) / 2, 3) - 1;
  begin(std::move(start->picture));
  shots.erase(start);
  learner_->skip_warm_up();
  replay(std::move(shots));
}

void Follower::reset() {
  learner_.reset();
  last_scene_.reset();
  survey_.reset();
  gauge_ = {};
}

bool Follower::is_reliable() const {
  // An upset that lasts is no passing light, and must not silence the alarms for good.
  constexpr double kLongestUpset = 2;
  const bool calm = !upset_since_ || clock_.now() - *upset_since_ > kLongestUpset;
  return calm && (settings_.freeze || learner_->is_warm());
}

EngineStats Follower::stats() const {
  EngineStats stats{.frames = frames_, .solves = solves_};
  if (learner_) learner_->describe(clock_.now(), stats);
  return stats;
}

}  // namespace rpca
