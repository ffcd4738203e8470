#include "detect/cleanup.hpp"

#include <cmath>

#include "image/regions.hpp"

namespace rpca {
namespace {

// In cells.
constexpr int kClosingRadius = 3;
constexpr int kFringeWidth = 2;

void drop_unproven(const Evidence& evidence, Regions& regions, BitMask& mask) {
  regions.find(mask);
  const std::vector<int> strong = regions.overlaps(evidence.strong);
  const std::vector<int> edges = regions.overlaps(evidence.new_edges);
  regions.fill(mask, false, [&](int i) {
    // An outline is about four times the root of the area long, and half of it must show.
    return strong[i] == 0 || edges[i] < 2 * std::sqrt(regions.regions()[i].area);
  });
}

void fill_holes(Regions& regions, BitMask& mask) {
  constexpr double kLargestHole = 0.02;  // a share of the frame
  const cv::Size size = mask.size();
  const cv::Rect interior{1, 1, size.width - 2, size.height - 2};
  regions.find(mask, false);
  regions.fill(mask, true, [&](int i) {
    const Regions::Region& hole = regions.regions()[i];
    return (hole.box & interior) == hole.box && hole.area < kLargestHole * size.area();
  });
}

void trim(const Evidence& evidence, BitMask& mask) {
  BitMask kept = mask;
  kept.erode(kFringeWidth) |= evidence.core;
  (mask &= kept).smooth();
}

}  // namespace

void clean_up(const Evidence& evidence, BitMask& mask) {
  Regions regions;
  drop_unproven(evidence, regions, mask);
  if (!mask.any()) return;
  mask.close(kClosingRadius);
  fill_holes(regions, mask);
  trim(evidence, mask);
}

}  // namespace rpca
