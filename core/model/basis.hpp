#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <span>
#include <stop_token>
#include <vector>

#include "image/bit_mask.hpp"
#include "video/layout.hpp"

namespace rpca {

/// The light of one frame: what turns a basis into that frame's background.
struct Lighting {
  Coefficients coefficients{1, 0, 0};
  cv::Mat1f gain;  ///< at the centre of each block; empty for 1 everywhere
  float saturation = 1;
  std::array<float, 2> tint{};  ///< added to U and V, in 8-bit levels
};

/// The temporal half of a window's low-rank part.
struct Factors {
  int rank = 1;
  std::vector<Coefficients> of_sample;
  std::array<Coefficients, kMaxRank> from_last{};  ///< takes the last basis to a first guess at the new one
};

/// How a fit weighs a value: less the further it is from the last model, down to `least_weight` at `cutoff` levels.
struct Robustness {
  float cutoff = 0;
  float least_weight = 0;
  std::span<const BitMask> hidden;  ///< none, or for each sample the cells that have no weight at all
};

/// The spatial half: up to kMaxRank images, around the layout's centre, whose weighted sum is a background.
class Basis {
 public:
  /// The basis of rank 1 that gives `picture`.
  Basis(const Layout& layout, ConstFrameView picture);
  /// Fits each element of `samples` to `factors`, robustly, starting from `last`.
  Basis(const Basis& last, std::span<const ConstFrameView> samples, const Factors& factors, Robustness robustness,
        const std::stop_token& stop);

  [[nodiscard]] const Layout& layout() const { return *layout_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] const void* row(int image, int plane, int y) const { return images_[image][plane].ptr(y); }
  /// One plane of one image, in units of kernels::kByteBasisScale if the layout has bytes.
  [[nodiscard]] const cv::Mat& image(int image, int plane) const { return images_[image][plane]; }

  /// Changes the set `cells` so that, under `lighting`, the background there is `frame`.
  void adopt(ConstFrameView frame, const Lighting& lighting, const BitMask& cells);

 private:
  Basis(const Layout& layout, int rank);
  void lift(const Basis* last, std::span<const ConstFrameView> samples, std::span<const BitMask> hidden,
            kernels::LiftRow fit, const std::stop_token& stop);

  const Layout* layout_;
  int rank_;
  std::array<std::array<cv::Mat, kMaxPlanes>, kMaxRank> images_;
};

}  // namespace rpca
