#pragma once

#include <optional>

#include "rpca/engine.hpp"
#include "stream/gauge.hpp"
#include "stream/learner.hpp"
#include "stream/observer.hpp"
#include "stream/scene_watch.hpp"
#include "stream/survey.hpp"

namespace rpca {

/// Follows one camera: starts a model from the first frame, a survey or a snapshot, keeps it up to date, and starts
/// another when the scene changes. It is the engine without its outputs.
class Follower {
 public:
  /// Throws std::invalid_argument naming the setting or the limit that stands in the way.
  Follower(const VideoFormat& format, const Settings& settings, Pacing pacing);

  /// Moves on to the next frame and looks at it. learn() must come before the next call.
  /// `meanwhile` runs once more for each time that the model changes in between.
  const Observation& look(ConstFrameView frame, double timestamp, Observer::Meanwhile meanwhile);
  void learn();
  /// See Engine::preview().
  void preview(ConstFrameView frame, double timestamp);

  /// The background in the mean light of all that was previewed.
  [[nodiscard]] Frame plate();
  [[nodiscard]] Snapshot snapshot() const;
  void restore(const Snapshot& snapshot);
  void reset();

  [[nodiscard]] const Geometry& geometry() const { return geometry_; }
  [[nodiscard]] const Model& model() const { return learner_->model(); }
  [[nodiscard]] bool scene_changed() const { return scene_changed_; }
  /// Whether the model is old enough, and the last frame ordinary enough, to raise an alarm on.
  [[nodiscard]] bool is_reliable() const;
  [[nodiscard]] EngineStats stats() const;
  [[nodiscard]] Settings& settings() { return settings_; }
  [[nodiscard]] Workers& workers() { return workers_; }
  void defer_updates(bool defer) { defers_updates_ = defer; }

 private:
  void begin(Picture picture);
  void begin_from_survey(bool for_first_frame);
  bool keep_first_scene(std::vector<Shot>& shots);
  void replay(std::vector<Shot> shots);
  void observe(ConstFrameView frame);
  const Observation& observe_alone(Observer& observer, ConstFrameView frame, const Model& against);
  void follow_scene(ConstFrameView frame);
  bool recall_last_scene(ConstFrameView frame);
  void follow_levels(ConstFrameView frame);
  Observer& scout();

  Settings settings_;
  Pacing pacing_;
  Geometry geometry_;
  Workers workers_;
  Reducer reducer_;
  Clock clock_;
  Gauge gauge_;
  Observer observer_;
  Observer::Meanwhile meanwhile_;
  std::optional<Observer> scout_;  // for looks that must not disturb the observer's run of frames
  SceneWatch scene_watch_;
  std::optional<Survey> survey_;
  Clock survey_clock_;
  std::optional<Model> last_scene_;
  std::optional<Learner> learner_;
  bool scene_changed_ = false;
  bool was_dark_ = false;
  std::optional<double> upset_since_;
  bool defers_updates_ = false;
  std::int64_t frames_ = 0;
  std::int64_t previews_ahead_ = 0;
  std::int64_t solves_ = 0;
};

}  // namespace rpca
