#pragma once

#include <opencv2/core/mat.hpp>

#include "stream/observation.hpp"

namespace rpca {

/// Notices when the model no longer fits the scene: after a cut, a turn of the camera, or light beyond its reach.
/// An object that fills the frame is no new scene, as long as it moves.
class SceneWatch {
 public:
  /// Whether so much differs from the background that the scene itself is in doubt.
  [[nodiscard]] static bool in_doubt(const Observation& seen);
  /// Whether it is suddenly so much brighter or darker that a gain is a poor account of it.
  [[nodiscard]] static bool is_out_of_reach(const Observation& seen);
  /// Whether the light differs much from the last frame's, as in a flash.
  [[nodiscard]] static bool has_light_jumped(const Observation& seen) { return seen.light_step > 0.1F; }
  /// Any of these, or a change all over that is still being learned: the mask may well show no real objects.
  [[nodiscard]] static bool is_upset(const Observation& seen) {
    return in_doubt(seen) || has_light_jumped(seen) || (!seen.shift && seen.extra_noise + seen.extra_colour > 4);
  }

  /// Whether to start afresh from this frame. Call it for every frame.
  bool is_new_scene(const Observation& seen, double now);

 private:
  bool has_kept_still(const Observation& seen, double now);
  bool has_turned(const Observation& seen, double now);

  cv::Mat1b anchor_;  // the frame, much reduced, at `still_since_`; empty while there is no doubt
  double still_since_ = 0;
  double doubted_since_ = 0;
  Shift shift_;
  double shifted_since_ = 0;
};

}  // namespace rpca
