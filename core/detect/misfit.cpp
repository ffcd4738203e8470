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
// In a narrower picture, one object is all that there is.
constexpr int kFewestTilesAcross = 5;

// On a plain floor or before a blank wall, all that a motion helps is one object, and it is the object that moved.
bool is_scenery(cv::Rect helped, cv::Size tiles) {
  const bool at_side = helped.x == 0 || helped.br().x == tiles.width;
  return tiles.width >= kFewestTilesAcross &&
         (3 * helped.width > 2 * tiles.width || (at_side && helped.height == tiles.height));
}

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
  const cv::Size tiles{whole.width / tile.width, whole.height / tile.height};
  const cv::Mat1b flat = cv::Mat1b(tile + cv::Size{2, 2}, 0)({{}, tile});
  cv::Rect helped;
  int better = 0;
  double worse = 0;
  for (int y = 0; y < tiles.height; ++y) {
    for (int x = 0; x < tiles.width; ++x) {
      const cv::Rect area{{x * tile.width, y * tile.height}, tile};
      const float with = slope_misfit(moved(area), reference(area), row_step);
      const float without = slope_misfit(unmoved(area), reference(area), row_step);
      if (with < kHelped * without) {
        ++better;
        // A tile may also be helped because an object has left it.
        if (with < slope_misfit(flat, reference(area), row_step)) helped |= cv::Rect{x, y, 1, 1};
      }
      const bool inner = x > 0 && y > 0 && x + 1 < tiles.width && y + 1 < tiles.height;
      if (without < kHarmed * with) worse += inner ? kInnerHarm : 1;
    }
  }
  return better > kLeastHelped * tiles.area() && worse < kMostHarmed * better && is_scenery(helped, tiles);
}

}  // namespace rpca
