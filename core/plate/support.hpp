#pragma once

#include <span>
#include <vector>

#include "plate/patchwork.hpp"

namespace rpca {

/// Measures how much speaks for a picture of the scene: the votes of the witnesses that look like it. A vote counts for
/// more the stiller its witness was, both on the spot and around it, and the more that stillness can be trusted.
class SupportMeter {
 public:
  /// The `witnesses` must outlive it. If there is one more than voted on the `patchwork`, that is the `glimpses`.
  SupportMeter(std::span<const Witness> witnesses, const Patchwork& patchwork, const Glimpses& glimpses);

  /// Positive at each cell.
  [[nodiscard]] cv::Mat1f measure(const Frame& grid) const;

 private:
  std::span<const Witness> witnesses_;
  std::vector<cv::Mat1b> votes_;  ///< as square roots, so that a byte holds very small ones; 255 is a whole vote
};

}  // namespace rpca
