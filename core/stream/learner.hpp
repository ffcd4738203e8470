#pragma once

#include <optional>

#include "stream/clock.hpp"
#include "stream/habits.hpp"
#include "stream/model.hpp"
#include "stream/window.hpp"
#include "stream/workers.hpp"

namespace rpca {

/// All that is known about one scene, and the schedule by which it grows.
///
/// While an update runs, it owns the window and reads the model, so samples and adoptions wait for its end.
class Learner {
 public:
  /// Starts from one picture.
  Learner(const Geometry& geometry, const Settings& settings, Workers& workers, Picture picture, double now);
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;
  ~Learner();

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const Noise& noise() const { return habits_.noise; }
  [[nodiscard]] Habits& habits() { return habits_; }
  [[nodiscard]] double age(double now) const { return now - born_; }

  /// Learns from the present frame.
  void learn(const Observation& seen, const Clock& clock);

  [[nodiscard]] bool wants_sample(double time) const;
  void add_sample(const Observation& seen, double time);

  /// Puts a finished update to use: on a file at the frame that was fixed for it, live whenever it is there.
  void collect_update(Pacing pacing, EngineStats& stats);
  void start_update_if_due(const Clock& clock);
  /// Updates the model and waits for it.
  void update_now(EngineStats& stats);

  /// Waits for an update that is using the window, without putting it to use.
  [[nodiscard]] const Window& idle_window() const;

  /// Skips the warm-up: what is known so far counts as well proven.
  void vouch(double since);

 private:
  void start_update(double now);

  const Geometry& geometry_;
  const Settings& settings_;
  Workers& workers_;
  Window window_;
  Model model_;
  Habits habits_;
  Projector projector_;
  cv::Mat1b cells_;
  cv::Mat1b adopted_;  // since the last update, which leaves the samples there out of date
  bool has_adopted_ = false;
  double born_;
  double last_lesson_;
  double last_update_;
  int new_samples_ = 0;
  bool light_is_new_ = false;

  bool updating_ = false;
  int frames_to_update_ = 0;
  std::optional<Model> next_model_;
  double update_seconds_ = 0;
};

}  // namespace rpca
