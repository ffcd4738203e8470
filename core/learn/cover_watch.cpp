#include "learn/cover_watch.hpp"

#include <algorithm>
#include <bit>
#include <opencv2/imgproc.hpp>

#include "image/grid.hpp"

namespace rpca {
namespace {

constexpr double kLookSpacing = 0.2;
constexpr double kCoveredSeconds = 1;
// Long enough to outlast a hand that slides over the lens, and short against a dusk.
constexpr double kDetailSeconds = 3;
// Detail is measured on at least this many means across the frame, which have little noise left.
constexpr unsigned kMeansAcross = 32;
// In levels: a place has detail above the first, and has lost it below the second, or below a share of what it had.
constexpr float kDetailed = 14;
constexpr float kFlat = 4;
constexpr float kLeftShare = 0.08F;
// Where fewer places have any, they may all be objects on a plain floor, which come and go.
constexpr double kLeastDetailedShare = 0.1;
constexpr double kCoveredShare = 0.75;

// How far each mean is from lying between its neighbours. A smooth shade has none of it.
cv::Mat1b detail_of(const Frame& grid) {
  const auto side = std::bit_floor(std::max(static_cast<unsigned>(grid.format().width) / kMeansAcross, 2U));
  cv::Mat1b means;
  shrink(plane_of(grid), static_cast<int>(side), means);
  cv::Mat1b detail(means.size(), 0);
  for (int y = 1; y + 1 < means.rows; ++y) {
    for (int x = 1; x + 1 < means.cols; ++x) {
      const int twice = 2 * means(y, x);
      detail(y, x) = cv::saturate_cast<std::uint8_t>(std::abs(twice - means(y, x - 1) - means(y, x + 1)) +
                                                     std::abs(twice - means(y - 1, x) - means(y + 1, x)));
    }
  }
  return detail;
}

}  // namespace

bool CoverWatch::is_covered(const Frame& grid, double now) {
  if (!detail_.empty() && now - last_look_ < kLookSpacing) return false;
  const double passed = detail_.empty() ? 0 : now - last_look_;
  last_look_ = now;
  const cv::Mat1b detail = detail_of(grid);
  int had = 0;
  int lost = 0;
  for (int i = 0; i < static_cast<int>(detail_.total()); ++i) {
    if (detail_(i) <= kDetailed) continue;
    ++had;
    lost += static_cast<float>(detail(i)) <= std::max(kFlat, kLeftShare * detail_(i)) ? 1 : 0;
  }
  if (had > kLeastDetailedShare * detail.size().area() && lost >= kCoveredShare * had) {
    lost_since_ = lost_since_.value_or(now);
    return now - *lost_since_ >= kCoveredSeconds;
  }
  lost_since_.reset();
  if (detail_.empty()) detail.convertTo(detail_, CV_32F);
  cv::accumulateWeighted(detail, detail_, passed / (passed + kDetailSeconds));
  return false;
}

}  // namespace rpca
