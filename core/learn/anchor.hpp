#pragma once

#include <optional>

#include "detect/aligner.hpp"

namespace rpca {

/// An early sight of the scene. Frames are aligned to the model and the model is learned from them, so the two could
/// creep away together; this does not.
class Anchor {
 public:
  /// A better map from the cells of a model's `background` to those of the scene, if there is one. Call it often.
  std::optional<Homography> correct(const cv::Mat1b& background, const BitMask& unknown, const Homography& to_scene,
                                    double now);

 private:
  Aligner aligner_;
  std::optional<Homography> to_scene_;
  double tried_at_ = 0;
  double found_at_ = 0;
};

}  // namespace rpca
