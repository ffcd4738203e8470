#include "stream/cleanup.hpp"

#include <cmath>

#include "image/regions.hpp"
#include "stream/tune.hpp"

namespace rpca {
namespace {

void drop_unproven(const Evidence& evidence, Regions& regions, BitMask& mask) {
  regions.find(mask);
  const std::vector<int> strong = regions.overlaps(evidence.strong);
  const std::vector<int> edges = regions.overlaps(evidence.new_edges);
  regions.fill(mask, false, [&](int i) {
    const int area = regions.regions()[i].area;
    const bool faint = strong[i] < std::max<float>(TUNE(nstrong, 1), TUNE(sstrong, 0) * area);
    // An outline is about four times the root of the area long.
    return faint || edges[i] < TUNE(r_edge, 2) * std::sqrt(area);
  });
}

void fill_holes(Regions& regions, BitMask& mask) {
  const double kLargestHole = TUNE(hole, 0.02);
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
  kept.erode(TUNE(t_in, 2)) |= evidence.core;
  (mask &= kept).smooth();
}

}  // namespace

void clean_up(const Evidence& evidence, BitMask& mask) {
  Regions regions;
  drop_unproven(evidence, regions, mask);
  if (!mask.any()) return;
  mask.close(TUNE(close, 3));
  fill_holes(regions, mask);
  if (TUNE(t_in, 2)) trim(evidence, mask);
}

}  // namespace rpca
