#include "plate/support.hpp"

#include <bit>
#include <opencv2/core.hpp>

#include "image/grid.hpp"
#include "parallel/tasks.hpp"
#include "plate/distance.hpp"

namespace rpca {
namespace {

constexpr float kWholeByte = UINT8_MAX;

cv::Mat1b packed_votes(cv::Mat1f votes) {
  cv::sqrt(votes, votes);
  cv::Mat1b roots;
  votes.convertTo(roots, CV_8U, kWholeByte);
  return roots;
}

cv::Mat1b votes_of_shot(const Witness& shot, const cv::Mat1f& patch_votes, int side, const Steadiness& steadiness) {
  // A small gap in a moving crowd still has this much of a vote.
  constexpr float kLeastPatchVote = 0.05F;
  constexpr float kMotionOfHalfVote = 4;
  const cv::Mat1b motion = pooled(shot.motion);
  const cv::Mat1b trust = steadiness.trust(shot.grid());
  const int shift = std::countr_zero(static_cast<unsigned>(side));
  cv::Mat1f votes(motion.size());
  for (int y = 0; y < votes.rows; ++y) {
    const float* around = patch_votes[y >> shift];
    for (int x = 0; x < votes.cols; ++x) {
      const float moved = static_cast<float>(motion(y, x)) / kMotionOfHalfVote;
      const float trusted = static_cast<float>(trust(y, x) + 1) / kWholeByte;
      votes(y, x) = trusted * (kLeastPatchVote + around[x >> shift]) / (1 + moved * moved);
    }
  }
  return packed_votes(votes);
}

cv::Mat1b votes_of_glimpses(const Glimpses& glimpses) {
  // Glimpses in this share of the frames earn a whole vote.
  constexpr double kTellingShare = 0.02;
  cv::Mat1f votes;
  glimpses.scores.convertTo(votes, CV_32F, 1 / (kWholeByte * kTellingShare * glimpses.frames));
  votes = cv::min(votes, 1);
  return packed_votes(votes);
}

}  // namespace

SupportMeter::SupportMeter(std::span<const Witness> witnesses, const Patchwork& patchwork, const Glimpses& glimpses)
    : witnesses_{witnesses}, votes_(witnesses.size()) {
  run_tasks(witnesses.size(), [&](std::size_t j) {
    votes_[j] = j < patchwork.votes.size()
                    ? votes_of_shot(witnesses[j], patchwork.votes[j], patchwork.side, glimpses.steadiness)
                    : votes_of_glimpses(glimpses);
  });
}

cv::Mat1f SupportMeter::measure(const Frame& grid) const {
  constexpr int kAlikeLevels = 10;
  // Where no picture has more than this, it is the outlines that decide.
  constexpr float kLeastSupport = 0.002F;
  constexpr float kUnit = 1 / (kWholeByte * kWholeByte * kWholeByte);
  cv::Mat1f support(size_of(grid.format()), kLeastSupport);
  const std::vector<cv::Mat1b> alike = likenesses(witnesses_, grid, kAlikeLevels);
  for_each_band(support.rows, witnesses_.size() * support.cols, [&, width = support.cols](int first, int end) {
    for (int y = first; y < end; ++y) {
      float* sum = support[y];
      for (std::size_t j = 0; j < votes_.size(); ++j) {
        const std::uint8_t* vote = votes_[j][y];
        const std::uint8_t* like = alike[j][y];
        for (int x = 0; x < width; ++x) sum[x] += kUnit * static_cast<float>(vote[x] * vote[x] * like[x]);
      }
    }
  });
  return support;
}

}  // namespace rpca
