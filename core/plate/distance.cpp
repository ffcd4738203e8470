#include "plate/distance.hpp"

#include <opencv2/imgproc.hpp>

#include "image/grid.hpp"
#include "kernels/plate.hpp"

namespace rpca {

cv::Mat1b cell_distance(const Frame& a, const Frame& b) {
  cv::Mat1b distance(size_of(a.format()));
  const auto measure = kernels::plate().colour_distance;
  for (int y = 0; y < distance.rows; ++y) measure(components_of(a, y), components_of(b, y), distance.cols, distance[y]);
  return distance;
}

cv::Mat1b pooled(const cv::Mat1b& cells) {
  cv::Mat1b mean;
  cv::blur(cells, mean, {3, 3});
  return mean;
}

}  // namespace rpca
