#pragma once

#include <limits>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "io/frames/video_frame.hpp"

// Frames whose values are signed or fractional. The engine gets them as 16-bit grey.
namespace rpca::io {

/// Finds a scale for a whole input from some of its pictures.
class ScaleFinder {
 public:
  /// Floats, which need not be finite.
  void add(const cv::Mat1f& values);
  /// It has room for later pictures to go somewhat further, and is not stretched by a few stray values.
  [[nodiscard]] ValueScale scale();

 private:
  std::vector<float> some_;
  float least_ = std::numeric_limits<float>::max();
  float greatest_ = std::numeric_limits<float>::lowest();
};

/// The frame keeps `values` as its exact ones.
[[nodiscard]] VideoFrame from_values(const cv::Mat1f& values, const ValueScale& scale);

/// As a picture file would hold them: the exact ones, those that the scale gives, or else grey or RGB.
[[nodiscard]] cv::Mat values_of(const VideoFrame& frame);

/// Exact values for a residual, as floats with zero at 0.
void set_exact_residual(VideoFrame& residual, const VideoFrame& original, const VideoFrame& background);
/// Exact values for the foreground of a frame with a scale, in which black is not 0.
void set_exact_foreground(VideoFrame& foreground, const VideoFrame& original);

}  // namespace rpca::io
