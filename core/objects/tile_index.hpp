#pragma once

#include <algorithm>
#include <opencv2/core/types.hpp>
#include <vector>

#include "image/grid.hpp"

namespace rpca {

/// Finds the boxes near a place without looking at all of them.
class TileIndex {
 public:
  explicit TileIndex(cv::Size frame) : frame_{frame}, tiles_(squares_of(frame, kSide).area()) {}

  void clear() {
    for (const int tile : used_) tiles_[tile].clear();
    used_.clear();
    visited_.clear();
  }

  /// Boxes are numbered in the order in which they are added.
  void add(cv::Rect box) {
    for_tiles_under(box, [&](int tile) {
      if (tiles_[tile].empty()) used_.push_back(tile);
      tiles_[tile].push_back(static_cast<int>(visited_.size()));
    });
    visited_.push_back(search_);
  }

  /// Calls visit(number) once for each box that meets `area`, and for some that only come close.
  template <class Visit>
  void for_each_near(cv::Rect area, const Visit& visit) {
    ++search_;
    for_tiles_under(area, [&](int tile) {
      for (const int box : tiles_[tile]) {
        if (std::exchange(visited_[box], search_) != search_) visit(box);
      }
    });
  }

 private:
  static constexpr int kSide = 32;

  template <class Visit>
  void for_tiles_under(cv::Rect box, const Visit& visit) const {
    box &= cv::Rect{{}, frame_};
    const int columns = squares_of(frame_, kSide).width;
    for (int y = box.y / kSide; y * kSide < box.br().y; ++y) {
      for (int x = box.x / kSide; x * kSide < box.br().x; ++x) visit(y * columns + x);
    }
  }

  cv::Size frame_;
  std::vector<std::vector<int>> tiles_;
  std::vector<int> used_;
  std::vector<std::int64_t> visited_;  // the last search that came upon each box
  std::int64_t search_ = 0;
};

}  // namespace rpca
