#pragma once

#include <vector>

#include "detect/observation.hpp"
#include "video/reducer.hpp"

namespace rpca {

/// Cuts the patches out of a frame and its background. Little of a frame changes, so the rest costs nothing more.
class PatchCutter {
 public:
  explicit PatchCutter(const Geometry& geometry);

  /// Lays out patches that hold the `awake` cells with a margin, and do not overlap. They last until the next call.
  void plan(const BitMask& awake, std::vector<Patch>& patches);
  /// Fills in the pictures of one. Several may be filled at once.
  void fill(Patch& patch, const Registration& view, const Light& light) const;

 private:
  std::vector<cv::Rect> find_areas(const BitMask& awake);

  const Layout& layout_;
  int black_;
  Reducer reducer_;
  Regions regions_;
  std::vector<std::uint8_t> memory_;
};

}  // namespace rpca
