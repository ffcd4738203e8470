#pragma once

#include <optional>

#include "learn/cell_history.hpp"
#include "model/model.hpp"
#include "model/window.hpp"
#include "parallel/workers.hpp"
#include "video/clock.hpp"

namespace rpca {

/// All that is known about one scene, and the schedule by which it grows.
///
/// While an update runs, it owns the window and reads the model, so samples and adoptions wait for its end.
class Learner {
 public:
  /// How far learning has come, which a model keeps when it is moved to other ground.
  struct Maturity {
    double born = 0;
    float experience = 0;
    bool is_calibrated = false;
    bool is_warm = false;
  };

  /// Starts from one picture, which is also the window's first sample.
  Learner(const Geometry& geometry, const Settings& settings, Workers& workers, Pyramid picture, double now);
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;
  ~Learner();

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] CellHistory& history() { return history_; }
  /// Whether the noise is learned well enough for the mask to be believed.
  [[nodiscard]] bool is_warm() const { return is_warm_; }
  void skip_warm_up();

  [[nodiscard]] Maturity maturity() const { return {born_, history_.experience(), is_calibrated_, is_warm_}; }
  /// For a learner that was just made from ground of which this much is known.
  void resume(Lore lore, BitMask unknown, const Maturity& maturity);
  /// The cells of which the model has no background yet.
  [[nodiscard]] const BitMask& unknown() const { return unknown_; }
  void disown(const BitMask& cells) { unknown_ |= cells; }
  /// Takes the frame for the background of the unknown cells that it has `touched`. Those that it `shows` are then
  /// known.
  void explore(const Registration& view, const Lighting& lighting, BitMask touched, const BitMask& shows);

  /// Takes a first measure of the noise from a frame other than the first.
  void calibrate(const Observation& seen);
  /// Learns from the present frame.
  void learn(const Observation& seen, const Clock& clock);
  /// Takes ghosts and objects that have stood for too long into the background. Returns whether there were any.
  bool absorb_ghosts(const Observation& seen);
  /// The same without waiting for them to keep still: what stays for most of a survey may not have come yet.
  bool absorb_ghosts_at_once(const Observation& seen);

  [[nodiscard]] bool wants_sample(double time) const;
  /// Stores the frame with the background painted over its objects.
  void add_sample(const Observation& seen, double time);

  /// New ground has to wait for an update, so one that is `urgent` takes a single frame.
  void start_update_if_due(const Clock& clock, bool urgent);
  /// Puts a finished update to use: on a file at the frame that was fixed for it, live whenever it is there.
  /// Returns whether there is a new model.
  bool collect_update(Pacing pacing);
  /// Both of the above, at once.
  bool update_now(double now);

  /// Waits for an update that is using the window, without putting it to use.
  [[nodiscard]] Snapshot snapshot(double now) const;
  /// The background in the mean light of the samples. Not while an update runs.
  [[nodiscard]] Frame mean_background() const;
  /// Fills in what concerns the window and the model.
  void describe(double now, EngineStats& stats) const;

 private:
  [[nodiscard]] double age(double now) const { return now - born_; }
  void check_warmth(double now, double seconds);
  void start_update(double now, int frames);

  const Geometry& geometry_;
  const Settings& settings_;
  Workers& workers_;
  Window window_;
  Model model_;
  CellHistory history_;
  BitMask adopted_;  // since the last update, which leaves the samples there out of date
  BitMask unknown_;
  double born_;
  double last_lesson_;
  double model_time_;
  int sample_count_ = 1;
  int new_samples_ = 0;
  bool light_is_new_ = false;
  bool is_calibrated_ = false;
  bool is_warm_ = false;
  double mean_noise_ = 0;

  struct Update {
    double time = 0;
    int frames_left = 0;
    std::optional<Model> model;
    double seconds = 0;
  };
  std::optional<Update> update_;
  double update_seconds_ = 0;
};

}  // namespace rpca
