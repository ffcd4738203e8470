#pragma once

#include <span>
#include <vector>

#include "image/bit_mask.hpp"

namespace rpca {

/// The connected regions of one value in a mask, as runs along its rows, so that time follows the number of runs.
class Regions {
 public:
  struct Run {
    int y = 0;
    int first = 0;
    int end = 0;
    int region = 0;
  };
  struct Region {
    cv::Rect box;
    int area = 0;
  };

  /// Set cells join at corners too; clear ones do not.
  void find(const BitMask& mask, bool value = true);

  [[nodiscard]] std::span<const Run> runs() const { return runs_; }
  [[nodiscard]] std::span<const Region> regions() const { return regions_; }

  /// How many cells of each region are set in `other`.
  [[nodiscard]] std::vector<int> overlaps(const BitMask& other) const;

  [[nodiscard]] std::vector<cv::Point2d> centroids() const;

  /// Writes `value` over each region for which chosen(index) holds.
  template <class Choice>
  void fill(BitMask& mask, bool value, const Choice& chosen) const {
    for (const Run& run : runs_) {
      if (chosen(run.region)) mask.fill(run.y, run.first, run.end, value);
    }
  }

 private:
  void measure_regions();

  std::vector<Run> runs_;
  std::vector<Region> regions_;
};

}  // namespace rpca
