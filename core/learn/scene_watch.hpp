#pragma once

#include <opencv2/core/mat.hpp>

#include "detect/observation.hpp"
#include "learn/cover_watch.hpp"

namespace rpca {

/// Notices when the model no longer fits the scene: after a cut, a cover, or light beyond its
/// reach. An object that fills the frame is no new scene, as long as it moves.
class SceneWatch {
 public:
  /// Whether to start afresh from this frame. Call it for every frame.
  bool is_new_scene(const Observation& seen, double now);

 private:
  bool has_kept_still(const Observation& seen, double now);

  CoverWatch cover_watch_;
  cv::Mat1b anchor_;  // the frame, much reduced, at `still_since_`; empty while there is no doubt
  double still_since_ = 0;
  double doubted_since_ = 0;
};

}  // namespace rpca
