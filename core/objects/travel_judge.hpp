#pragma once

#include <span>
#include <vector>

#include "detect/patch.hpp"
#include "objects/tile_index.hpp"

namespace rpca {

/// Follows blobs from frame to frame, to tell what travels from what only flickers or sways. No threshold tells a
/// distant car from a leaf, but the car goes its own length in one direction, and the leaf stays where it is.
class TravelJudge {
 public:
  explicit TravelJudge(cv::Size quads);

  /// A verdict for each blob, valid until the next call. `seconds` have passed since the last frame.
  std::span<const Verdict> update(std::span<const Blob> blobs, float seconds);
  void clear() { trails_.clear(); }
  /// For when light has jumped, which can look like travel.
  void forget_travel();

 private:
  /// Places and lengths are in quads.
  struct Trail {
    [[nodiscard]] cv::Rect2f expected(float seconds) const;
    void follow(cv::Point2f step, float seconds);
    void forget_travel();
    [[nodiscard]] bool moves() const;
    [[nodiscard]] bool has_gone_far() const;
    [[nodiscard]] bool has_travelled() const { return travel >= 0; }
    [[nodiscard]] Verdict verdict(float seconds) const;

    Blob blob;
    cv::Point2f velocity;
    cv::Point2f way;     ///< the sum of the steps of the last few seconds
    cv::Point2f lately;  ///< and of the last one
    float path = 0;      ///< the sum of their lengths
    float age = 0;
    float unseen = 0;
    int frames = 1;
    bool known = false;
    float travel = -1;  ///< seconds since it last went far; negative if it never has
  };
  /// The trail that fits a blob best, or the blob that fits a trail best.
  struct Match {
    int index = -1;
    float fit = 0;
  };

  void match(std::span<const Blob> blobs, float seconds);
  [[nodiscard]] Trail continued(int index, const Blob& blob, float seconds) const;

  cv::Size frame_;
  TileIndex nearby_;
  std::vector<Trail> trails_;
  std::vector<Match> parents_;
  std::vector<Match> heirs_;
  std::vector<Verdict> verdicts_;
};

}  // namespace rpca
