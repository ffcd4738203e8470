#pragma once

#include <opencv2/core/mat.hpp>

#include "stream/reducer.hpp"

namespace rpca {

/// Undoes camera shake.
class Steadier {
 public:
  struct Steadied {
    Shift shift;
    ConstFrameView full;  ///< the frame itself if there is no shift; else valid until the next call
  };

  explicit Steadier(const Geometry& geometry) : geometry_{geometry}, reduce_{geometry} {}

  /// Moves `frame` onto `reference`, a grid, and reduces it to `grid`. No shift unless it fits clearly better than
  /// none.
  Steadied steady(ConstFrameView frame, const Frame& reference, Frame& grid);

 private:
  Shift find(const cv::Mat1b& frame, const cv::Mat1b& reference);
  cv::Point find_roughly(const cv::Mat1b& frame, const cv::Mat1b& reference, int reach);

  const Geometry& geometry_;
  Reducer reduce_;
  cv::Mat1b small_frame_;
  cv::Mat1b small_reference_;
  float usual_misfit_ = 0;
  Frame moved_;
};

}  // namespace rpca
