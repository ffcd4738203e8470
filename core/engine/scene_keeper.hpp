#pragma once

#include <memory>
#include <optional>

#include "detect/analyser.hpp"
#include "learn/atlas.hpp"
#include "learn/learner.hpp"
#include "learn/scene_watch.hpp"
#include "plate/survey.hpp"
#include "rpca/engine.hpp"
#include "video/level_finder.hpp"

namespace rpca {

/// What the parts of an engine share.
struct Context {
  /// Throws std::invalid_argument naming the setting or the limit that stands in the way.
  Context(const VideoFormat& format, const Settings& settings, Pacing pacing);

  Settings settings;
  Pacing pacing;
  VideoFormat format;  ///< of the frames
  Geometry geometry;   ///< of the model, which is larger while the camera moves
  Workers workers;
  Clock clock;
  std::unique_ptr<Analyser> analyser;
};

/// Decides what the model starts from, and when it starts again: the first frame, a survey of previewed frames, a
/// snapshot, a new scene, or the last scene come back.
class SceneKeeper {
 public:
  explicit SceneKeeper(Context& context) : context_{context} {}

  /// Sees to it that there is a model for the next frame. Returns whether it has just been made from a survey.
  bool prepare(ConstFrameView frame);
  /// Starts another model if `seen`, which is of `frame`, shows another scene. Returns whether it did.
  bool follow_scene(ConstFrameView frame, const Observation& seen);
  /// Keeps the lit scene in mind when the lights go out.
  void mind_the_dark(const Observation& seen);

  /// Drops the model, and gives the next one that size.
  void resize(const VideoFormat& format);
  /// Starts a model from ground that was known before, or from nothing but a frame.
  void begin_on(Ground ground, const Learner::Maturity& maturity);
  void start_over(ConstFrameView frame);

  /// See Engine::preview(). An empty frame only counts.
  void preview(ConstFrameView frame, double timestamp);
  /// See Engine::glance(). Valid until the next frame is looked at.
  [[nodiscard]] std::optional<Observation> glance(ConstFrameView frame);
  /// Starts from all that was previewed, whichever scene the first frame showed. Returns false if nothing was.
  bool begin_from_whole_survey();

  [[nodiscard]] Snapshot snapshot() const;
  void restore(const Snapshot& snapshot);
  void reset();

  /// Only after prepare() or begin_from_whole_survey().
  [[nodiscard]] Learner& learner() { return *learner_; }
  [[nodiscard]] EngineStats stats() const;

 private:
  void begin(Pyramid picture);
  void begin_from_survey(bool for_first_frame);
  void begin_from_samples(const Snapshot& snapshot);
  bool keep_first_scene(std::vector<Shot>& shots);
  void replay(std::vector<Shot> shots);
  bool recall_last_scene(ConstFrameView frame, const Observation& seen);
  void follow_levels(ConstFrameView frame);
  Observation analyse(Analyser& analyser, ConstFrameView frame, const Model& against);
  Analyser& scout();

  Context& context_;
  LevelFinder level_finder_;
  std::optional<Analyser> scout_;  // for looks that must not disturb the run of frames
  SceneWatch scene_watch_;
  std::optional<Survey> survey_;
  Clock survey_clock_;
  std::optional<Model> last_scene_;
  std::optional<Learner> learner_;
  float coverage_at_recall_ = 0;  // the least since the last try
  bool was_dark_ = false;
  std::int64_t frames_ = 0;
  std::int64_t previews_ahead_ = 0;
  std::int64_t solves_ = 0;
};

}  // namespace rpca
