#include "detect/misfit.hpp"

#include <algorithm>

#include "kernels/detect.hpp"

namespace rpca {
namespace {

// A tile is helped, or harmed, if its misfit falls to this share with the motion, or without.
constexpr float kHelped = 0.9F;
constexpr float kHarmed = 0.87F;
// Motion helps this share of the tiles, and harms fewer than this share as many.
constexpr double kLeastHelped = 0.2;
constexpr double kMostHarmed = 0.25;
// A tile away from the edges counts this much, since a camera that pans with someone keeps him there.
constexpr double kInnerHarm = 0.4;

}  // namespace

float slope_misfit(const cv::Mat1b& a, const cv::Mat1b& b, int row_step) {
  constexpr int kCap = 24;
  const auto misfit = kernels::detect().slope_misfit;
  int sum = 0;
  int rows = 0;
  for (int y = 0; y < a.rows; y += row_step, ++rows) {
    sum += misfit({a[y], a[y] + 2 * a.step}, {b[y], b[y] + 2 * b.step}, kCap, a.cols);
  }
  return static_cast<float>(sum) / static_cast<float>(rows * a.cols);
}

bool helps_all_over(const cv::Mat1b& moved, const cv::Mat1b& unmoved, const cv::Mat1b& reference, int row_step) {
  constexpr int kTilesDown = 6;
  const cv::Size whole = reference.size();
  const cv::Size tile{whole.width < 100 ? 8 : whole.width < 200 ? 16 : 32, std::max(whole.height / kTilesDown, 1)};
  int tiles = 0;
  int better = 0;
  double worse = 0;
  for (int y = 0; y + tile.height <= whole.height; y += tile.height) {
    for (int x = 0; x + tile.width <= whole.width; x += tile.width, ++tiles) {
      const cv::Rect area{{x, y}, tile};
      const float with = slope_misfit(moved(area), reference(area), row_step);
      const float without = slope_misfit(unmoved(area), reference(area), row_step);
      better += with < kHelped * without ? 1 : 0;
      const bool inner = x > 0 && y > 0 && x + 2 * tile.width <= whole.width && y + 2 * tile.height <= whole.height;
      if (without < kHarmed * with) worse += inner ? kInnerHarm : 1;
    }
  }
  return better > kLeastHelped * tiles && worse < kMostHarmed * better;
}

}  // namespace rpca
