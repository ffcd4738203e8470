#pragma once

#include <vector>

#include "detect/stabiliser.hpp"

namespace rpca {

/// The side, in cells, of the patches in which raw frames are compared.
inline constexpr int kPatch = 4;

/// A raw frame, objects and all.
struct Shot {
  double time = 0;
  Pyramid picture;
  cv::Mat1b motion;   ///< the most in each patch, against the frames next to it; empty if there were none
  int followers = 0;  ///< how many later frames it was compared with
};

/// Shots from all over a stretch of video, gathered before any background is known.
class Survey {
 public:
  Survey(const Geometry& geometry, int capacity);

  /// Keeps the frame, steadied onto the first, if it falls in a gap. However many come, those kept stay evenly spread.
  void add(ConstFrameView frame, double time);

  [[nodiscard]] std::vector<Shot>& shots() { return shots_; }

 private:
  Pyramid make_room();

  const Geometry& geometry_;
  Stabiliser stabiliser_;
  std::size_t capacity_;
  std::vector<Shot> shots_;
  double last_kept_ = 0;
};

/// The mean, in each patch, of the absolute differences of two grids' components.
[[nodiscard]] cv::Mat1b patch_distance(const Frame& a, const Frame& b);

}  // namespace rpca
