#pragma once

#include <vector>

#include "detect/observation.hpp"

namespace rpca {

/// How each whole block of a frame's grid compares with the last frame's background, a plane for each figure.
/// Light keeps a block's texture; an object does not. Verdicts are 0 or 1, so that loops over them vectorise.
struct Blocks {
  explicit Blocks(cv::Size cells);

  void compare(const Registration& view, const Frame& background, const Noise& noise, const BitMask& covered_cells);

  /// Whether a block's background has more texture than noise.
  [[nodiscard]] bool is_textured(int index) const;
  /// Whether the frame has something of that texture.
  [[nodiscard]] bool is_alike(int index) const;
  /// The levels by which it is further from its relit background than usual.
  [[nodiscard]] float excess(int index) const;
  /// The mean of the frame's U and V, around grey.
  [[nodiscard]] std::array<float, 2> colour(const Frame& grid, int index) const;

  cv::Size size;
  /// The indices of some blocks from all over the frame: enough for any figure about all of it.
  std::vector<int> some;

  cv::Mat1f shown;       ///< the frame's mean, above black
  cv::Mat1f known;       ///< the background's
  cv::Mat1f ratio;       ///< of the two
  cv::Mat1f recognised;  ///< it has the background's texture
  cv::Mat1f quiet;       ///< it has nothing that the background lacks
  cv::Mat1f covered;

 private:
  void judge(int first, int end);
  void leave_out(const BitMask& unseen, int first_row, int end_row);

  cv::Mat1f shown_variance_;
  cv::Mat1f known_variance_;
  cv::Mat1f covariance_;
  cv::Mat1f noise_;
  cv::Mat1f misfit_;
};

}  // namespace rpca
