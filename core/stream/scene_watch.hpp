#pragma once

#include <opencv2/core/mat.hpp>

#include "stream/observation.hpp"

namespace rpca {

/// Tells a new scene (a cut, a moved camera, light beyond the model's reach) from an object that fills the frame:
/// a scene keeps still.
class SceneWatch {
 public:
  /// Whether so much differs from the background that the scene itself is in doubt.
  [[nodiscard]] static bool in_doubt(const Observation& seen);

  /// True once a frame in doubt has kept still for a second.
  bool is_new_scene(const Observation& seen, double now);

 private:
  cv::Mat1f anchor_;  // block means at `since_`; empty while there is no doubt
  double since_ = 0;
};

}  // namespace rpca
