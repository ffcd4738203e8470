#include "plate/canvas.hpp"

#include <vector>

#include "rpca/format.hpp"
#include "video/warper.hpp"

namespace rpca {
namespace {

// With a usual lens, this is about 65 degrees from the middle.
constexpr double kMostStretch = 3.5;
constexpr double kLeastFramesInPanorama = 1.2;
// It takes this many frames to outvote someone. A few photos have no such number to spare.
constexpr int kVotesToOutvote = 3;
constexpr std::size_t kManyPoses = 16;
// What is covered is counted in about this many squares of a frame, and up to this many frames from the middle one.
constexpr double kSquaresInFrame = 20'000;
constexpr double kFurthestFrames = kMostFramesInPanorama / 2.0;

struct Extent {
  cv::Rect2d bounds;
  int left_out = 0;
};

Extent extent_from(const Homography& middle, std::span<const Homography> poses, cv::Size size) {
  Extent extent;
  const Homography to_middle = middle.inverse();
  for (const Homography& pose : poses) {
    if (stays_in_shape(to_middle * pose, size)) {
      extent.bounds |= (to_middle * pose).bounds_of(box_of(size));
    } else {
      ++extent.left_out;
    }
  }
  return extent;
}

// It leaves out the fewest frames, and then has the others most evenly around it.
const Homography& middle_of(std::span<const Homography> poses, cv::Size size) {
  std::vector<std::pair<int, double>> costs;
  for (const Homography& pose : poses) {
    const Extent extent = extent_from(pose, poses, size);
    costs.emplace_back(extent.left_out, cv::norm(extent.bounds.tl() + extent.bounds.br() - box_of(size).br()));
  }
  return poses[std::ranges::min_element(costs) - costs.begin()];
}

// Row by row, with a stack of the columns that rise to it.
cv::Rect largest_rectangle(const cv::Mat1b& set) {
  cv::Rect best;
  std::vector<int> heights(set.cols + 1);
  std::vector<int> rising;
  for (int y = 0; y < set.rows; ++y, rising.clear()) {
    for (int x = 0; x <= set.cols; ++x) {
      heights[x] = x < set.cols && set(y, x) != 0 ? heights[x] + 1 : 0;
      while (!rising.empty() && heights[rising.back()] >= heights[x]) {
        const int height = heights[rising.back()];
        rising.pop_back();
        const int left = rising.empty() ? 0 : rising.back() + 1;
        if ((x - left) * height > best.area()) best = {left, y + 1 - height, x - left, height};
      }
      rising.push_back(x);
    }
  }
  return best;
}

cv::Rect2d well_seen_part(cv::Rect2d bounds, const Homography& to_middle, std::span<const Homography> poses,
                          cv::Size size) {
  // In pixels. Cells at the very edge of a frame are not used.
  constexpr double kEdge = 6;
  const double side = std::sqrt(size.area() / kSquaresInFrame);
  const Homography to_squares = Homography::scale(1 / side, 1 / side) * Homography::shift(-bounds.tl()) * to_middle;
  cv::Mat1w votes(cv::Size{bounds.size() / side}, 0);
  for (const Homography& pose : poses) {
    if (!stays_in_shape(to_middle * pose, size)) continue;
    const BitMask shown = cells_under(box_of(size), to_squares * pose, votes.size(), 0.5 + kEdge / side);
    for (int y = 0; y < votes.rows; ++y) {
      shown.for_each_run(y, true, [&](int first, int end) {
        std::for_each(votes[y] + first, votes[y] + end, [](auto& vote) { ++vote; });
      });
    }
  }
  const cv::Rect2d squares = largest_rectangle(votes >= (poses.size() >= kManyPoses ? kVotesToOutvote : 1));
  return {bounds.tl() + squares.tl() * side, squares.size() * side};
}

// Takes equally from both ends of the longer side.
cv::Rect2d within_limits(cv::Rect2d box, cv::Size frame) {
  const double most = std::min<double>(1.0 * kMostFramesInPanorama * frame.area(), kMaxPixels);
  cv::Size2d size{std::min<double>(box.width, kMaxSide), std::min<double>(box.height, kMaxSide)};
  (size.width > size.height ? size.width : size.height) *= std::min(most / size.area(), 1.0);
  return {(box.tl() + box.br() - cv::Point2d{size}) / 2, size};
}

}  // namespace

bool stays_in_shape(const Homography& map, cv::Size size) {
  return std::ranges::all_of(Homography{}.corners_of(box_of(size)), [&](cv::Point2d corner) {
    const bool in_front = (map.matrix * cv::Vec3d{corner.x, corner.y, 1})[2] > 0;
    return in_front && map.zoom_at(corner) < kMostStretch;
  });
}

std::optional<Canvas> choose_canvas(std::span<const Homography> poses, cv::Size size) {
  const Homography& middle = middle_of(poses, size);
  const Extent extent = extent_from(middle, poses, size);
  const cv::Point2d corner = box_of(size).br();
  const cv::Rect2d reach{corner * (0.5 - kFurthestFrames), corner * (0.5 + kFurthestFrames)};
  const cv::Rect2d seen = well_seen_part(extent.bounds & reach, middle.inverse(), poses, size);
  if (seen.area() < kLeastFramesInPanorama * size.area()) return {};
  const cv::Rect2d box = within_limits(seen, size);
  // Whole pixels leave the middle frame as it is, and even sides suit every pixel format.
  const cv::Point origin{cvCeil(box.x / 2) * 2, cvCeil(box.y / 2) * 2};
  return Canvas{
      {cvFloor((box.br().x - origin.x) / 2) * 2, cvFloor((box.br().y - origin.y) / 2) * 2},
      Homography::shift(-origin) * middle.inverse(),
      extent.left_out > 0 || box.size() != seen.size() || (extent.bounds & reach).area() < extent.bounds.area() - 1};
}

}  // namespace rpca
