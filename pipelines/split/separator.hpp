#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "media/input.hpp"
#include "plugins/scene.hpp"
#include "rpca/settings.hpp"

namespace rpca::cli {

/// Feeds an input to the engine, and lets the engine see ahead: `history` seconds before the first frame of anything
/// that is not live, so that it has no ghosts, and `lookahead` seconds after that.
///
/// An input that can be opened again is read ahead by a second reader, and no frame is held. The frames of
/// other inputs wait in memory, as do those of a clip so small that this is quicker.
class Separator {
 public:
  using Opener = std::function<std::unique_ptr<Input>()>;

  /// `reopen` gives the same frames again. It is called at most once, and only for a repeatable input.
  Separator(std::unique_ptr<Input> input, Opener reopen, Settings settings);
  Separator(const InputOptions& options, const Settings& settings);

  [[nodiscard]] const Input& input() const { return *input_; }

  /// Called for each frame that is read before the first can be split, with the share of them that is done.
  std::function<void(double)> on_filling;

  /// As Input::next(). Each picture goes to split() before the next call.
  [[nodiscard]] std::optional<Picture> next();
  gst::Scene::Result split(const Picture& picture, const Outputs& outputs);

  /// Events that ended with their scene since the last call, when a live input changed its size or format.
  [[nodiscard]] std::vector<MotionEvent> take_cut_events();

  /// Ends the event that is open, if any, as when a camera is lost.
  std::span<const MotionEvent> end_event() { return scene_ ? scene_->finish() : std::span<const MotionEvent>{}; }

  /// Saves the model if the settings ask for that. Returns the end of the event that was still open, if any.
  std::span<const MotionEvent> finish();

 private:
  void begin_scene(const Picture& first);
  [[nodiscard]] bool hold_next();
  [[nodiscard]] double horizon() const;
  void scout_ahead();
  void hold_ahead();
  void extend_filling(double time);
  void preview(const Picture& picture);

  std::unique_ptr<Input> input_;
  Opener reopen_;
  Settings settings_;
  std::optional<gst::Scene> scene_;
  std::vector<MotionEvent> cut_events_;
  double filling_until_ = 0;  // 0 once the first frame is out
  int filled_frames_ = 0;
  double shortest_step_ = std::numeric_limits<double>::infinity();
  double previewed_until_ = -1;

  bool scouting_ = false;
  std::unique_ptr<Input> scout_;

  std::deque<Picture> held_;
  bool input_ended_ = false;
  std::exception_ptr damage_;  // thrown once the held frames are out
};

}  // namespace rpca::cli
