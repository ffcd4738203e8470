#pragma once

#include <vector>

#include "detect/stabiliser.hpp"
#include "plate/glimpses.hpp"

namespace rpca {

/// A raw frame, objects and all.
struct Shot {
  double time = 0;
  Pyramid picture;
  cv::Mat1b motion;   ///< the most in each cell, against the frames next to it; empty if there were none
  int followers = 0;  ///< how many later frames it was compared with
};

/// Shots from all over a stretch of video, gathered before any background is known.
class Survey {
 public:
  Survey(const Geometry& geometry, int capacity);

  /// Keeps the frame, steadied onto the first, if it falls in a gap. However many come, those kept stay evenly spread.
  void add(ConstFrameView frame, double time);

  [[nodiscard]] std::vector<Shot>& shots() { return shots_; }
  /// What the frames showed besides, those that were not kept included. It ends the survey.
  [[nodiscard]] Glimpses take_glimpses() { return std::move(collector_).finish(); }

 private:
  void gather_glimpses(const Registration& view, double time, bool adjacent);
  Pyramid make_room();

  const Geometry& geometry_;
  Stabiliser stabiliser_;
  GlimpseCollector collector_;
  std::size_t capacity_;
  std::vector<Shot> shots_;
  double last_kept_ = 0;
  Frame last_grid_;  ///< of the last frame that was looked at
  double last_time_ = 0;
  bool skipped_ = false;  ///< whether a frame has come since
};

}  // namespace rpca
