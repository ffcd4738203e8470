#pragma once

#include "detect/observation.hpp"

namespace rpca {

/// What is known of each cell besides its background: its noise, and three timers.
///
/// Noise follows the residual, but may only grow by a share of itself in a given time. Otherwise objects that were
/// missed once would raise it until they were always missed. Under cover it follows the change from one frame to the
/// next, so that water or leaves that were taken for an object go quiet while someone who stands there does not.
class CellHistory {
 public:
  explicit CellHistory(const Frame& grid);

  /// Raises the first guess at the noise to what most of the frame shows. Otherwise a very noisy or dithered video
  /// would be all foreground, and never get the chance to learn.
  void calibrate(const Observation& seen);
  /// Learns from a frame that stands for `seconds`.
  void learn(const Observation& seen, float seconds);

  /// Those of `cells` that have kept still for `seconds`.
  [[nodiscard]] BitMask still_among(const BitMask& cells, float seconds) const;
  /// Notes that the content of `cells` has become the background.
  void note_absorbed(const BitMask& cells);
  /// Counts the whole background as well proven, and the frame `grid` as having been still for `still_seconds`.
  void vouch(const Frame& grid, float still_seconds);

  [[nodiscard]] const Noise& noise() const { return noise_; }
  /// Seconds for which a cell has kept still, has shown its background, and has been covered.
  [[nodiscard]] cv::Vec3f timers(cv::Point cell) const;

 private:
  Noise noise_;
  cv::Mat1b last_;
  cv::Mat1b anchor_;
  cv::Mat1s still_;
  cv::Mat1s proof_;
  cv::Mat1f held_;
  float experience_ = 0;
};

}  // namespace rpca
