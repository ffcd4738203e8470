#pragma once

#include <memory>
#include <vector>

#include "stream/learner.hpp"
#include "stream/reducer.hpp"

namespace rpca {

/// Raw frames from all over a stretch of video, gathered before any background is known.
class Survey {
 public:
  struct Shot {
    double time = 0;
    Picture picture;
    cv::Mat1f motion;  ///< in each patch, against the frame before or after; empty if there was none
  };

  Survey(const Geometry& geometry, int capacity);

  /// Keeps the frame if it falls in a gap. However many come, those kept stay evenly spread.
  void add(ConstFrameView frame, double time);

  [[nodiscard]] bool empty() const { return shots_.empty(); }
  [[nodiscard]] std::vector<Shot> take() { return std::move(shots_); }

 private:
  const Geometry& geometry_;
  Reducer reduce_;
  std::size_t capacity_;
  std::vector<Shot> shots_;
  Frame next_grid_;
  bool last_was_kept_ = false;
};

/// The side, in cells, of the patches in which shots are compared.
inline constexpr int kPatch = 4;

/// The mean absolute difference of two grids in each patch, with the luma of `b` scaled by `gain`.
[[nodiscard]] cv::Mat1f patch_distance(const Frame& a, const Frame& b);

}  // namespace rpca
