#include "learn/learner.hpp"

#include <chrono>
#include <limits>
#include <opencv2/core.hpp>
#include <utility>

#include "image/grid.hpp"
#include "learn/ghosts.hpp"
#include "model/ablation.hpp"
#include "model/local_light.hpp"
#include "model/update.hpp"

namespace rpca {

namespace {

// Seconds between the frames that the history of the cells learns from.
constexpr double kLessonSpacing = 0.15;
// While the basis lacks this share of the light, samples and updates come faster.
constexpr float kNewLight = 0.03F;
constexpr int kSamplesPerHurriedUpdate = 3;
constexpr int kUpdatesPerWindow = 3;
// The time between the first samples, as a share of the scene's age.
constexpr double kEarlySpacing = 0.15;
// The same for lessons, and for the time that an update may take.
constexpr double kEarlyDelay = 0.125;
constexpr double kHurry = 3;
// The longest that light which keeps jumping holds learning up.
constexpr double kFlashSeconds = 1;
constexpr double kFlashFrames = 4;

}  // namespace

Learner::Learner(const Geometry& geometry, const Settings& settings, Workers& workers, Pyramid picture, double now)
    : geometry_{geometry},
      settings_{settings},
      workers_{workers},
      window_{settings},
      model_{geometry, picture},
      history_{picture.grid},
      adopted_{size_of(geometry.grid.format())},
      unknown_{adopted_},
      born_{now},
      last_lesson_{now},
      model_time_{now} {
  window_.samples().push_back({.time = now, .picture = std::move(picture), .vetted = true});
}

Learner::~Learner() {
  if (update_) workers_.abandon_job();
}

void Learner::learn(const Observation& seen, const Clock& clock) {
  const double now = clock.now();
  if (!is_calibrated_ && now > born_) calibrate(seen);
  light_is_new_ = seen.light.unexplained_light > kNewLight;
  const double waited = now - last_lesson_;
  // A jump may be a flash, and so may be the return from it. Light that never stops jumping is learned all the same.
  if (seen.in_doubt() || (seen.has_light_jumped() && waited < kFlashSeconds + kFlashFrames * clock.frame_time()))
    return;
  if (waited > 0 && waited >= std::min(kLessonSpacing, age(now) * kEarlyDelay)) {
    history_.learn(seen, static_cast<float>(std::min(waited, kLessonSpacing + 2 * clock.frame_time())));
    last_lesson_ = now;
    if (!is_warm_) check_warmth(now, waited);
    absorb_ghosts(seen);
  }
  if (wants_sample(now)) add_sample(seen, now);
}

void Learner::resume(Lore lore, BitMask unknown, const Maturity& maturity) {
  // The window is empty again, and a young learner fills it sooner.
  constexpr double kResumedAge = 3;
  history_.resume(std::move(lore), maturity.experience);
  unknown_ = std::move(unknown);
  is_calibrated_ = maturity.is_calibrated;
  is_warm_ = maturity.is_warm || born_ - maturity.born > kResumedAge;
  born_ = std::max(maturity.born, born_ - kResumedAge);
}

void Learner::explore(const Registration& view, const Lighting& lighting, BitMask touched, const BitMask& shows) {
  touched &= unknown_;
  if (update_ || !touched.any()) return;
  model_.adopt(view.full, view.grid.view(), lighting, touched);
  history_.note_new(touched, view.grid);
  adopted_ |= touched;
  unknown_ -= shows;
}

void Learner::calibrate(const Observation& seen) {
  if (seen.has_light_jumped()) return;
  if (uses("noise")) history_.calibrate(seen);
  is_calibrated_ = true;
}

// Water and leaves show in the mask for as long as their noise is still growing.
void Learner::check_warmth(double now, double seconds) {
  constexpr double kShortest = 1.2;
  constexpr double kLongest = 8;
  constexpr double kSettledGrowth = 0.08;  // a share, each second
  const double noise = cv::mean(history_.noise().luma)[0];
  is_warm_ = age(now) >= kLongest || (age(now) >= kShortest && noise <= mean_noise_ * (1 + kSettledGrowth * seconds));
  mean_noise_ = noise;
}

void Learner::skip_warm_up() {
  is_warm_ = true;
  born_ = -std::numeric_limits<double>::infinity();
}

bool Learner::absorb_ghosts(const Observation& seen) {
  if (update_ || !uses("ghosts")) return false;
  const BitMask cells = find_cells_to_absorb(
      seen, history_, {static_cast<float>(settings_.hold), light_is_local(settings_, geometry_.full.format())});
  if (!cells.any()) return false;
  model_.adopt(seen.view.full, seen.view.grid.view(), seen.light.lighting, cells);
  history_.note_absorbed(cells, seen.light.background);
  adopted_ |= cells;
  return true;
}

bool Learner::absorb_ghosts_at_once(const Observation& seen) {
  history_.vouch(seen.view.grid, kStillSecondsToJudge);
  const bool any = absorb_ghosts(seen);
  history_.vouch(seen.view.grid, 0);
  history_.forget_former();
  return any;
}

bool Learner::wants_sample(double time) const {
  const double spacing = std::min(window_.spacing() / (light_is_new_ ? 2 : 1), age(time) * kEarlySpacing);
  return !update_ && spacing > 0 && window_.has_gap(time, spacing);
}

void Learner::add_sample(const Observation& seen, double time) {
  Sample& sample = window_.add(geometry_, time);
  sample.coefficients = seen.light.lighting.coefficients;
  Projector projector;
  const auto keep = [&](const Basis& basis, ConstFrameView from, Frame& to) {
    copy_frame(to.format(), from, to.view());
    projector.prepare(basis, seen.light.lighting);
    if (uses("painting")) projector.draw_over(seen.found.covered, to.view());
  };
  keep(model_.full(), seen.view.full, sample.picture.full);
  keep(model_.grid(), seen.view.grid.view(), sample.picture.grid);
  sample_count_ = window_.size();
  ++new_samples_;
}

void Learner::start_update_if_due(const Clock& clock, bool urgent) {
  // In between, the gain field follows the light and adoption follows the scene.
  const int usual = std::max(std::min(sample_count_ / 2, window_.capacity() / kUpdatesPerWindow), 1);
  if (update_ || new_samples_ < (light_is_new_ ? std::min(usual, kSamplesPerHurriedUpdate) : usual)) return;
  // Long enough for the update to hide behind the frames, short enough for the model to be fresh.
  constexpr double kLongestDelay = 0.5;
  constexpr double kMostFrames = 16;
  const double delay = std::min(kLongestDelay, age(clock.now()) * kEarlyDelay) / (light_is_new_ ? kHurry : 1);
  start_update(clock.now(), urgent ? 1 : static_cast<int>(std::clamp(delay / clock.frame_time(), 1.0, kMostFrames)));
}

void Learner::start_update(double now, int frames) {
  new_samples_ = 0;
  update_ = Update{.time = now, .frames_left = frames, .model = {}};
  workers_.start_job([this, settings = settings_, &update = *update_](const std::stop_token& stop) {
    const auto start = std::chrono::steady_clock::now();
    update.model = update_model(window_, model_, adopted_, settings, stop);
    update.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  });
}

bool Learner::collect_update(Pacing pacing) {
  if (!update_ || (pacing == Pacing::kLive ? !workers_.job_is_done() : --update_->frames_left > 0)) return false;
  workers_.finish_job();
  Update done = std::move(*update_);
  update_.reset();
  adopted_.clear();
  sample_count_ = window_.size();
  if (!done.model) return false;
  model_ = std::move(*done.model);
  model_time_ = done.time;
  update_seconds_ = done.seconds;
  return true;
}

bool Learner::update_now(double now) {
  start_update(now, 1);
  return collect_update(Pacing::kFile);
}

Snapshot Learner::snapshot(double now) const {
  if (update_) workers_.finish_job();
  Snapshot snapshot{geometry_.full.format(), {}};
  now = std::max(now, window_.samples().back().time);
  Projector projector;
  for (const Sample& sample : window_.samples()) {
    Frame picture{snapshot.format, sample.picture.full.view()};
    // An update has brought the samples up to date with the adoptions already.
    if (!update_) {
      projector.prepare(model_.full(), {.coefficients = sample.coefficients, .gain = {}});
      projector.draw_over(adopted_, picture.view());
    }
    snapshot.samples.push_back({now - sample.time, std::move(picture)});
  }
  return snapshot;
}

Frame Learner::mean_background() const {
  Lighting mean{.coefficients = {}, .gain = {}};
  for (const Sample& sample : window_.samples()) {
    for (int k = 0; k < kMaxRank; ++k)
      mean.coefficients[k] += sample.coefficients[k] / static_cast<float>(window_.size());
  }
  return model_.draw(mean).full;
}

void Learner::describe(double now, EngineStats& stats) const {
  stats.samples = sample_count_;
  stats.solving = update_ && !workers_.job_is_done();
  stats.rank = model_.rank();
  stats.solve_seconds = update_seconds_;
  stats.model_age = now - model_time_;
}

}  // namespace rpca
