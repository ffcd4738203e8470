#pragma once

#include <optional>
#include <vector>

#include "detect/aligner.hpp"

namespace rpca {

/// The share of a picture of `size` that `map` takes into another such picture.
[[nodiscard]] double overlap_of(const Homography& map, cv::Size size);

/// Follows a camera through raw frames, before any background is known. Frames are aligned to a few earlier ones, the
/// oldest that will do, so errors add up only along a pan, and a return meets what was seen before.
class PoseFinder {
 public:
  /// The map from the cells of `grid` to those of the first one. Until the camera has clearly moved, that is none at
  /// all, whatever the frame shows. From then on a frame that cannot be placed has no map.
  [[nodiscard]] std::optional<Homography> locate(const cv::Mat1b& grid);

  [[nodiscard]] bool has_moved() const { return has_moved_; }

 private:
  struct Anchor {
    Aligner aligner;
    Homography pose;
  };

  void add_anchor(const cv::Mat1b& grid, const Homography& pose);
  void watch_for_motion(const cv::Mat1b& grid);
  [[nodiscard]] std::optional<Homography> follow(const cv::Mat1b& grid);
  [[nodiscard]] std::optional<Alignment> search(Anchor& anchor, const cv::Mat1b& grid, const Homography& guess);

  std::vector<Anchor> anchors_;
  cv::Mat1b first_;                  // the first anchor's picture
  std::vector<Landmark> landmarks_;  // of that
  Homography pose_;                  // the last that was found
  bool has_moved_ = false;
  int misses_ = 0;  // frames in a row that no search has placed
  int failed_turns_ = 0;
};

}  // namespace rpca
