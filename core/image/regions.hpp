#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <span>
#include <vector>

namespace rpca {

/// The connected regions of one value in a mask, as runs along its rows. Time follows the number of runs, not of
/// pixels, which for a mask is tens of times faster than a label image.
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

  /// `mask` holds only 0 and 255. Regions of 255 join at corners too; those of 0 do not.
  void find(const cv::Mat1b& mask, std::uint8_t value = 255);

  [[nodiscard]] std::span<const Run> runs() const { return runs_; }
  [[nodiscard]] std::span<const Region> regions() const { return regions_; }

  /// Writes `value` over each region for which chosen(index) holds.
  template <class Choice>
  void fill(cv::Mat1b& mask, std::uint8_t value, const Choice& chosen) const {
    for (const Run& run : runs_) {
      if (chosen(run.region)) std::fill(mask[run.y] + run.first, mask[run.y] + run.end, value);
    }
  }

 private:
  int root(int run);

  std::vector<Run> runs_;
  std::vector<Region> regions_;
};

}  // namespace rpca
