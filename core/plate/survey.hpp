#pragma once

#include <vector>

#include "detect/stabiliser.hpp"
#include "plate/glimpses.hpp"
#include "plate/pose_finder.hpp"
#include "plate/shot.hpp"
#include "video/warper.hpp"

namespace rpca {

/// Shots from all over a stretch of video, gathered before any background is known.
class Survey {
 public:
  /// Unless it is to `steady` them, it takes frames as they come.
  Survey(const Geometry& geometry, int capacity, bool steady);

  /// Keeps the frame, steadied onto the first, if it falls in a gap. However many come, those kept stay evenly spread.
  /// One that shows little of the first one's view is left out.
  void add(ConstFrameView frame, double time);

  /// Each is whole: what the camera had turned away from is filled in from the others.
  [[nodiscard]] std::vector<Shot>& shots();
  /// What the frames showed besides, those that were not kept included. It ends the survey.
  [[nodiscard]] Glimpses take_glimpses() { return std::move(collector_).finish(); }

 private:
  [[nodiscard]] Registration* locate(ConstFrameView frame);
  [[nodiscard]] cv::Mat1b motion_between(const Frame& grid, const BitMask& unseen, const Registration& view) const;
  void gather_glimpses(const Registration& view, double time, bool adjacent);
  Pyramid make_room();

  const Geometry& geometry_;
  bool steady_;
  Reducer reduce_;
  PoseFinder poses_;
  Stabiliser stabiliser_;  ///< for the shake of a camera that has not moved otherwise
  Warper warper_;
  Frame warped_;
  Registration view_;  ///< of `warped_`
  GlimpseCollector collector_;
  std::size_t capacity_;
  std::vector<Shot> shots_;
  double last_kept_ = 0;
  Frame last_grid_;  ///< of the last frame that was looked at
  BitMask last_unseen_;
  double last_time_ = 0;
  bool skipped_ = false;  ///< whether a frame has come since
};

}  // namespace rpca
