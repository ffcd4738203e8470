#pragma once

#include <array>
#include <opencv2/core/mat.hpp>

#include "model/projector.hpp"

namespace rpca {

/// The low-rank background at three scales: pixels, cells and blocks.
class Model {
 public:
  /// The model whose only background is `picture`.
  Model(const Geometry& geometry, const Pyramid& picture);
  /// Lifts `factors` to every pixel of `samples`, starting from `last`. Unfinished after a stop request.
  Model(const Model& last, std::span<const Pyramid* const> samples, const Factors& factors, Robustness robustness,
        const std::stop_token& stop);

  [[nodiscard]] const Basis& full() const { return full_; }
  [[nodiscard]] const Basis& grid() const { return grid_; }
  /// Differs after any change to the model.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }
  [[nodiscard]] int rank() const { return grid_.rank(); }
  /// The mean of a basis image in each whole block, in 8-bit levels.
  [[nodiscard]] const cv::Mat1f& block_means(int image, int component) const { return block_means_[image][component]; }

  /// The background under `lighting`.
  [[nodiscard]] Pyramid draw(const Lighting& lighting) const;

  /// Makes a frame the background in the set `cells`.
  void adopt(ConstFrameView full, ConstFrameView grid, const Lighting& lighting, const BitMask& cells);

 private:
  void measure_blocks(const BitMask* changed = nullptr);

  Basis full_;
  Basis grid_;
  std::uint64_t revision_ = 0;
  std::array<std::array<cv::Mat1f, 3>, kMaxRank> block_means_;
};

}  // namespace rpca
