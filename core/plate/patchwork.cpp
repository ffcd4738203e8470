#include "plate/patchwork.hpp"

#include <opencv2/imgproc.hpp>

#include "image/grid.hpp"
#include "linalg/quantile.hpp"
#include "parallel/tasks.hpp"
#include "plate/distance.hpp"

namespace rpca {
namespace {

// Sides, in patches, of the squares over which things are averaged. Motion reaches furthest, so that a person who only
// sways has no still middle.
constexpr int kMotionSide = 7;
constexpr int kLikenessSide = 3;
constexpr int kScoreSide = 5;
constexpr int kMeritSide = 19;
// Witnesses agree up to about this many levels more than the stillest ones differ from their neighbours.
constexpr float kAgreementLevels = 6;
// A patch is compared at this many points each way.
constexpr int kPatchPoints = 2;

// Patches grow with the frame, as people do.
int patch_side(cv::Size cells) {
  constexpr int kMostPatches = 10'000;
  int side = kPatchPoints;
  while (squares_of(cells, side).area() > kMostPatches) side *= 2;
  return side;
}

cv::Mat1f spread_over(const cv::Mat& patches, int side) {
  cv::Mat1f mean;
  cv::boxFilter(patches, mean, CV_32F, {side, side});
  return mean;
}

cv::Mat1b means_of_squares(const cv::Mat1b& plane, int side) {
  cv::Mat1b means;
  shrink(plane, side, means);
  return means;
}

Frame shrunken_grid(const Frame& grid, int side) {
  VideoFormat format = grid.format();
  const cv::Size size = squares_of(size_of(format), side);
  format.width = size.width;
  format.height = size.height;
  Frame small{format};
  for (int c = 0; c < format.pixel->plane_count(); ++c)
    means_of_squares(plane_of(grid, c), side).copyTo(plane_of(small, c));
  return small;
}

struct Stillness {
  std::vector<cv::Mat1f> votes;
  cv::Mat1f least_motion;
};

Stillness weigh_stillness(std::span<const Witness> witnesses, int side) {
  // Not the very least, so that one freak cannot outvote all others.
  constexpr double kStillestShare = 0.08;
  Stillness stillness;
  for (const Witness& witness : witnesses) {
    stillness.votes.push_back(spread_over(means_of_squares(witness.motion, side), kMotionSide));
  }
  stillness.least_motion.create(stillness.votes[0].size());
  std::vector<float> motions(witnesses.size());
  for (int i = 0; i < stillness.least_motion.size().area(); ++i) {
    std::ranges::transform(stillness.votes, motions.begin(), [&](const cv::Mat1f& motion) { return motion[0][i]; });
    const float low = stillness.least_motion[0][i] = quantile_of(motions, kStillestShare);
    for (cv::Mat1f& vote : stillness.votes) {
      const float calm = std::min((low + 1) / (vote[0][i] + 1), 1.0F);
      vote[0][i] = calm * calm * calm;
    }
  }
  return stillness;
}

// For each grid, the votes at each patch of the grids that look the same there.
std::vector<cv::Mat1f> count_votes(std::span<const Frame> grids, const Stillness& stillness) {
  const int count = static_cast<int>(grids.size());
  // A long window has votes to spare.
  constexpr int kMostVoters = 32;
  const int step = (count + kMostVoters - 1) / kMostVoters;
  const cv::Mat1f tolerance = stillness.least_motion + kAgreementLevels;
  std::vector<cv::Mat1f> scores(count);
  for_each_band(count, count * grids[0].format().frame_bytes(), [&](int first, int end) {
    for (int j = first; j < end; ++j) {
      cv::Mat1f score(tolerance.size(), 0.0F);
      for (int voter = 0; voter < count; voter += step) {
        const cv::Mat1f distance =
            spread_over(means_of_squares(cell_distance(grids[j], grids[voter]), kPatchPoints), kLikenessSide);
        for (int i = 0; i < score.size().area(); ++i) {
          const float off = distance[0][i] / tolerance[0][i];
          score[0][i] += stillness.votes[voter][0][i] / (1 + off * off * off * off);
        }
      }
      scores[j] = spread_over(score, kScoreSide);
    }
  });
  return scores;
}

Frame stitch_winners(std::span<const Witness> witnesses, std::span<const cv::Mat1f> scores, int side) {
  Frame grid{witnesses[0].grid().format()};
  const FrameView to = grid.view();
  for (int y = 0; y < scores[0].rows; ++y) {
    for (int x = 0; x < scores[0].cols; ++x) {
      const auto best = std::ranges::max_element(scores, {}, [&](const cv::Mat1f& score) { return score(y, x); });
      const ConstFrameView from = witnesses[best - scores.begin()].grid().view();
      const cv::Rect cells = square_at(x, y, side, size_of(grid.format()));
      for (int c = 0; c < grid.format().pixel->plane_count(); ++c) {
        for (int row = cells.y; row < cells.br().y; ++row) {
          std::copy_n(from.row(c, row) + cells.x, cells.width, to.row(c, row) + cells.x);
        }
      }
    }
  }
  return grid;
}

}  // namespace

Patchwork stillest_patchwork(std::span<const Witness> witnesses) {
  const int side = patch_side(size_of(witnesses[0].grid().format()));
  Stillness stillness = weigh_stillness(witnesses, side);
  std::vector<Frame> grids;
  for (const Witness& witness : witnesses) grids.push_back(shrunken_grid(witness.grid(), side / kPatchPoints));
  return {stitch_winners(witnesses, count_votes(grids, stillness), side), std::move(stillness.votes), side};
}

Frame widely_best_patchwork(std::span<const Witness> witnesses, std::span<const cv::Mat1b> merits) {
  const int side = patch_side(merits[0].size());
  std::vector<cv::Mat1f> scores;
  for (const cv::Mat1b& merit : merits) scores.push_back(spread_over(means_of_squares(merit, side), kMeritSide));
  return stitch_winners(witnesses, scores, side);
}

}  // namespace rpca
