#pragma once

#include "detect/observation.hpp"

namespace rpca {

/// What each cell and its neighbours say for an object, before any thought of regions.
class Evidence {
 public:
  explicit Evidence(cv::Size cells);

  void gather(const Registration& view, const Light& light, const Noise& noise, double sensitivity);

  BitMask changed;    ///< beyond the tolerance, on average over 5x5 cells
  BitMask strong;     ///< far beyond it
  BitMask solid;      ///< changed in a way that no shadow explains
  BitMask new_edges;  ///< changed, with a slope that no light explains
  BitMask core;       ///< near a change, and not merely the faint fringe of a stronger one

 private:
  void score(const Registration& view, const Light& light, const Noise& noise, double sensitivity);
  void pool(int first, int end);

  cv::Mat1b change_;
  cv::Mat1b solid_;
  cv::Mat1b distance_;
  std::vector<std::uint8_t> row_has_change_;
};

}  // namespace rpca
