#pragma once

#include <opencv2/core/mat.hpp>

#include "plate/steadiness.hpp"
#include "video/layout.hpp"

namespace rpca {

/// A picture put together from what each cell showed most often while it kept still.
struct Glimpses {
  Pyramid picture;
  cv::Mat1s scores;  ///< the sum of the trust in those sightings; the picture means nothing where it is 0
  int frames = 0;    ///< that were looked at; 0 if there is no picture
  Steadiness steadiness;
};

/// Gathers glimpses frame by frame. A scene that shows only through small, moving gaps may be in none of the few frames
/// that there is room to keep, but it is the one thing that comes back to the same place and keeps still there.
class GlimpseCollector {
 public:
  explicit GlimpseCollector(const Geometry& geometry) : geometry_{geometry} {}

  /// `motion` is each cell's distance from the frame before.
  void add(ConstFrameView full, const Frame& grid, const cv::Mat1b& motion);

  [[nodiscard]] Glimpses finish() &&;

 private:
  void start(ConstFrameView full, const Frame& grid);
  [[nodiscard]] bool is_repeat(const cv::Mat1b& motion);

  const Geometry& geometry_;
  Levels levels_;
  Glimpses glimpses_;
  // For each row of cells, the rows of all its slots.
  cv::Mat1b slot_colours_;
  cv::Mat1s slot_scores_;
  double last_motion_ = 0;
};

}  // namespace rpca
