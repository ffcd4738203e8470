#include "stream/consensus.hpp"

#include <opencv2/imgproc.hpp>

#include "image/grid.hpp"
#include "stream/observer.hpp"
#include "stream/tune.hpp"

namespace rpca {

Picture consensus(const Geometry& geometry, std::span<const Survey::Shot> shots, const Settings&) {
  const std::size_t count = shots.size();
  const cv::Size cells = size_of(geometry.grid.format());
  const cv::Size patches{(cells.width + kPatch - 1) / kPatch, (cells.height + kPatch - 1) / kPatch};
  const auto wide = [](const cv::Mat1f& in, int side) { cv::Mat1f out; cv::blur(in, out, {side, side}); return out; };

  std::vector<cv::Mat1f> votes(count);
  cv::Mat1f least(patches, 255.0F);
  for (std::size_t j = 0; j < count; ++j) {
    votes[j] = shots[j].motion.empty() ? cv::Mat1f(patches, 0.0F) : wide(shots[j].motion, TUNE(p_mw, 7));
    least = cv::min(least, votes[j]);
  }
  for (auto& vote : votes) {
    cv::pow((least + TUNE(p_m0, 1)) / (vote + TUNE(p_m0, 1)), (int)TUNE(p_pow, 2), vote);
  }
  std::vector<cv::Mat1f> scores(count);
  for (std::size_t j = 0; j < count; ++j) scores[j] = votes[j].clone();
  for (std::size_t j = 0; j < count; ++j) {
    for (std::size_t k = 0; k < j; ++k) {
      cv::Mat1f d = wide(patch_distance(shots[j].picture.grid, shots[k].picture.grid), TUNE(p_dw, 3));
      d = d / (least * TUNE(p_dk, 1) + TUNE(p_d0, 6));
      d = d.mul(d);
      const cv::Mat1f agreement = 1 / (1 + d.mul(d));
      scores[j] += agreement.mul(votes[k]);
      scores[k] += agreement.mul(votes[j]);
    }
  }
  cv::Mat1f best(patches, -1.0F);
  cv::Mat1w choice(patches, 0);
  for (std::size_t j = 0; j < count; ++j) {
    const cv::Mat1f score = wide(scores[j], TUNE(p_sw, 3));
    choice.setTo(j, score > best);
    best = cv::max(best, score);
  }

  Model model{geometry, shots.front().picture};
  cv::Mat1b chosen;
  for (std::size_t j = 1; j < count; ++j) {
    cv::resize(choice == j, chosen, patches * kPatch, 0, 0, cv::INTER_NEAREST);
    model.adopt(shots[j].picture.full.view(), shots[j].picture.grid.view(), {}, chosen(cv::Rect{{}, cells}));
  }
  Picture picture{geometry};
  Projector projector;
  projector.prepare(model.full(), {});
  projector.draw(picture.full.view());
  projector.prepare(model.grid(), {});
  projector.draw(picture.grid.view());
  return picture;
}

}  // namespace rpca
