#pragma once

#include <opencv2/core/mat.hpp>

#include "detect/observation.hpp"
#include "video/reducer.hpp"

namespace rpca {

/// Undoes camera shake.
class Stabiliser {
 public:
  /// Unless it is to `steady` them, it takes frames as they come.
  explicit Stabiliser(const Geometry& geometry, bool steady = true);

  /// Moves `frame` onto `reference`, a grid, and reduces it. No shift unless it fits clearly better than none.
  /// The result may refer to `frame`, and is valid until the next call.
  Registration& locate(ConstFrameView frame, const Frame& reference);
  /// For a frame that was warped onto the model by `pose`. The caller says which cells are unseen.
  Registration& accept(ConstFrameView warped, const Homography& pose);

  [[nodiscard]] const Registration& last() const { return view_; }

 private:
  Shift find(const cv::Mat1b& frame, const cv::Mat1b& reference);
  cv::Point find_roughly(const cv::Mat1b& frame, const cv::Mat1b& reference, int reach);

  const Geometry& geometry_;
  bool steady_;
  Reducer reduce_;
  cv::Mat1b small_frame_;
  cv::Mat1b small_reference_;
  float usual_misfit_ = 0;
  Frame moved_;
  Registration view_;
};

}  // namespace rpca
