#include "plate/distance.hpp"

#include <opencv2/imgproc.hpp>

#include "image/grid.hpp"
#include "kernels/plate.hpp"

namespace rpca {

cv::Mat1b cell_distance(const Frame& a, const Frame& b, const BitMask& unseen) {
  cv::Mat1b distance(size_of(a.format()));
  const auto measure = kernels::plate().colour_distance;
  for (int y = 0; y < distance.rows; ++y) measure(components_of(a, y), components_of(b, y), distance.cols, distance[y]);
  for (int y = 0; y < unseen.size().height; ++y) {
    unseen.for_each_run(y, true,
                        [&](int first, int end) { std::fill(distance[y] + first, distance[y] + end, UINT8_MAX); });
  }
  return distance;
}

cv::Mat1b warped_distance(const Frame& a, const Frame& b, const BitMask& unseen) {
  // Of the range of levels in the 3x3 cells around. Only what both show can be misplaced.
  constexpr double kSlack = 0.2;
  std::array<cv::Mat1b, 2> ranges;
  cv::morphologyEx(plane_of(a), ranges[0], cv::MORPH_GRADIENT, {});
  cv::morphologyEx(plane_of(b), ranges[1], cv::MORPH_GRADIENT, {});
  cv::Mat1b distance = cell_distance(a, b, unseen);
  cv::addWeighted(distance, 1, cv::min(ranges[0], ranges[1]), -kSlack, 0, distance);
  return distance;
}

cv::Mat1b pooled(const cv::Mat1b& cells) {
  cv::Mat1b mean;
  cv::blur(cells, mean, {3, 3});
  return mean;
}

}  // namespace rpca
