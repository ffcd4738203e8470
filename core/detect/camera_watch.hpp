#pragma once

#include <optional>

#include "detect/aligner.hpp"
#include "detect/observation.hpp"

namespace rpca {

/// Notices, at next to no cost, that a camera which was fixed has begun to move in a way that is more than shake.
class CameraWatch {
 public:
  /// If it has, the map from the frame's pixels to the model's. Call it for every frame of a fixed camera.
  std::optional<Homography> update(const Observation& seen, int cell, double now);
  /// Whether much is foreground, and the whole picture has slid on from frame to frame. For a model that the frames may
  /// never have matched, such as the blur that a fast pan leaves of a survey.
  bool keeps_sliding(const Observation& seen, double now);

 private:
  [[nodiscard]] std::optional<Alignment> align(const Observation& seen, double now);

  Aligner aligner_;
  std::optional<double> reference_time_;
  double next_look_ = 0;
  double next_search_ = 0;
  float coverage_at_look_ = 0;
  float coverage_at_search_ = 0;
  int suspicions_ = 0;
  std::optional<double> shifted_since_;
  cv::Mat1b last_frame_;
  double next_slide_check_ = 0;
  int slides_ = 0;
};

}  // namespace rpca
