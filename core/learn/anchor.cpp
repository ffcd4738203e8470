#include "learn/anchor.hpp"

namespace rpca {

std::optional<Homography> Anchor::correct(const cv::Mat1b& background, const BitMask& unknown,
                                          const Homography& to_scene, double now) {
  constexpr double kTrySpacing = 1;
  // After this long out of sight, or in another light, it is replaced.
  constexpr double kLongestAbsence = 120;
  constexpr double kLeastAnchorSupport = 0.4;
  constexpr double kLeastShared = 0.6;
  if (!to_scene_ || now - found_at_ > kLongestAbsence) {
    aligner_.set_reference(background, unknown);
    to_scene_ = to_scene;
    tried_at_ = found_at_ = now;
  }
  if (now - tried_at_ < kTrySpacing) return {};
  tried_at_ = now;
  const Homography guess = to_scene_->inverse() * to_scene;
  // From a corner that the two share, the rest would be a guess.
  const cv::Rect2d whole = box_of(background.size());
  if ((guess.bounds_of(whole) & whole).area() < kLeastShared * whole.area()) return {};
  const std::optional<Alignment> found = aligner_.refine(background, guess);
  if (!found || found->support < kLeastAnchorSupport) return {};
  found_at_ = now;
  return *to_scene_ * found->map;
}

}  // namespace rpca
