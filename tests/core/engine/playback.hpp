#pragma once

#include <functional>
#include <vector>

#include "rpca/engine.hpp"
#include "support/scores.hpp"
#include "support/synthetic_scene.hpp"

namespace rpca::test {

/// All four outputs of one frame.
struct Split {
  explicit Split(const VideoFormat& format)
      : background{format}, foreground{format}, mask{format.mask_format()}, residual{format} {}

  [[nodiscard]] Outputs outputs() { return {background.view(), foreground.view(), mask.view(), residual.view()}; }

  Frame background;
  Frame foreground;
  Frame mask;
  Frame residual;
};

/// Plays a generated scene through an engine, and keeps the score of every frame.
class Playback {
 public:
  explicit Playback(const Script& script, const Settings& settings = {}, Pacing pacing = Pacing::kFile);

  /// Goes on to the last frame before `time`.
  Playback& until(double time);
  /// Previews the frames from the next one to `time`.
  Playback& preview(double time);

  [[nodiscard]] MaskScore score(Period period) const;
  /// The largest share of any frame in `period` that is wrongly foreground.
  [[nodiscard]] double worst_extra(Period period) const;
  [[nodiscard]] std::vector<double> scene_changes() const;
  /// Of the last frame's background.
  [[nodiscard]] PictureError background_error() const;

  SyntheticScene scene;
  Engine engine;
  Split last;
  std::vector<FrameReport> reports;

 private:
  std::vector<MaskScore> scores_;
};

/// An actor that walks in from the left during `arrival` and stays in the middle.
[[nodiscard]] Actor stopping(Period arrival, Actor look = {});

}  // namespace rpca::test
