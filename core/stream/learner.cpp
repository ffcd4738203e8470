#include "stream/learner.hpp"

#include <chrono>
#include <opencv2/core.hpp>

#include "image/grid.hpp"
#include "stream/scene_watch.hpp"
#include "stream/tune.hpp"
#include "stream/update.hpp"

namespace rpca {

Learner::Learner(const Geometry& geometry, const Settings& settings, Workers& workers, Picture picture, double now)
    : geometry_{geometry},
      settings_{settings},
      workers_{workers},
      window_{settings},
      model_{geometry, picture},
      habits_{picture.grid},
      adopted_{cv::Mat1b::zeros(size_of(geometry.grid.format()))},
      born_{now},
      last_lesson_{now},
      last_update_{now} {
  window_.samples().push_back({.time = now, .picture = std::move(picture), .vetted = true});
}

Learner::~Learner() {
  if (updating_) workers_.abandon_job();
}

void Learner::learn(const Observation& seen, const Clock& clock) {
  const double now = clock.now();
  const bool upset = seen.light_step > TUNE(upset, 0.1);
  light_is_new_ = seen.unexplained_light > TUNE(new_light, 0.03);
  if (upset) return;
  const double kLessonSpacing = TUNE(tick, 0.11);
  if (now > last_lesson_ && now - last_lesson_ >= std::min(kLessonSpacing, age(now) / 8)) {
    const auto hold = static_cast<float>(settings_.hold);
    habits_.learn(seen, static_cast<float>(std::min(now - last_lesson_, kLessonSpacing + clock.frame_time())), age(now), hold);
    last_lesson_ = now;
    if (!updating_ && !SceneWatch::in_doubt(seen) && habits_.find_settled(seen, hold, cells_)) {
      model_.adopt(seen.full, seen.grid.view(), seen.lighting, cells_);
      adopted_ |= cells_;
      has_adopted_ = true;
      return;
    }
  }
  if (wants_sample(now) && !SceneWatch::in_doubt(seen)) add_sample(seen, now);
}

bool Learner::wants_sample(double time) const {
  if (updating_) return false;
  const double spacing = std::min(window_.spacing() / (light_is_new_ ? 2 : 1), std::max(age(time) * TUNE(dense, 0.15), 1e-6));
  return window_.has_gap(time, spacing);
}

void Learner::add_sample(const Observation& seen, double time) {
  habits_.hidden_cells(seen, cells_);
  Sample& sample = window_.add(geometry_, time);
  sample.coefficients = seen.lighting.coefficients;
  const auto keep = [&](const Basis& basis, ConstFrameView from, Frame& to) {
    copy_frame(to.format(), from, to.view());
    projector_.prepare(basis, seen.lighting);
    projector_.draw_over(cells_, to.view());
  };
  keep(model_.full(), seen.full, sample.picture.full);
  keep(model_.grid(), seen.grid.view(), sample.picture.grid);
  ++new_samples_;
}

void Learner::collect_update(Pacing pacing, EngineStats& stats) {
  if (updating_ && (pacing == Pacing::kLive ? workers_.job_is_done() : --frames_to_update_ <= 0)) {
    updating_ = false;
    workers_.finish_job();
    if (next_model_) {
      model_ = std::move(*next_model_);
      next_model_.reset();
      ++stats.solves;
      stats.solve_seconds = update_seconds_;
    }
    adopted_ = 0;
    has_adopted_ = false;
  }
  if (!updating_) stats.samples = window_.size();
  stats.rank = model_.rank();
  stats.model_age = -last_update_;
}

void Learner::start_update_if_due(const Clock& clock) {
  if (updating_) return;
  const int usual = std::max(std::min(window_.size() / 2, static_cast<int>(window_.capacity() / TUNE(upd, 4))), 1);
  if (new_samples_ < (light_is_new_ ? std::min(usual, 3) : usual)) return;
  // Long enough for the update to hide behind the frames, short enough for the model to be fresh.
  constexpr double kLongestDelay = 0.5;
  constexpr double kMostFrames = 16;
  const double delay = std::min(kLongestDelay, age(clock.now()) / 8) / (light_is_new_ ? 3 : 1);
  frames_to_update_ = static_cast<int>(std::clamp(delay / clock.frame_time(), 1.0, kMostFrames));
  start_update(clock.now());
}

void Learner::update_now(EngineStats& stats) {
  frames_to_update_ = 1;
  start_update(last_update_);
  collect_update(Pacing::kFile, stats);
}

void Learner::start_update(double now) {
  updating_ = true;
  new_samples_ = 0;
  last_update_ = now;
  workers_.start_job([this, settings = settings_](const std::stop_token& stop) {
    const auto start = std::chrono::steady_clock::now();
    next_model_ = update_model(window_, model_, adopted_, settings, stop);
    update_seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  });
}

const Window& Learner::idle_window() const {
  if (updating_) workers_.finish_job();
  return window_;
}

void Learner::vouch(double since) {
  born_ = std::min(born_, since);
  habits_.trust_all();
}

}  // namespace rpca
