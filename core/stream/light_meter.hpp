#pragma once

#include <vector>

#include "kernels/mask.hpp"
#include "stream/model.hpp"
#include "stream/observation.hpp"

namespace rpca {

/// Finds a frame's light from the blocks that show the background. Light keeps a block's texture; an object does not.
class LightMeter {
 public:
  /// `seen` has the new frame, and still the last frame's background, mask and lighting.
  void measure(const Model& model, const Noise& noise, Observation& seen);

 private:
  struct Block {
    std::array<float, 3> frame{};  ///< means, around the centre
    float background = 0;          ///< the last frame's mean luma
    float ratio = 1;               ///< of the two
    float excess = 0;              ///< of the residual over the usual noise
    bool textured = false;
    bool alike = false;       ///< has something of the background's texture
    bool recognised = false;  ///< has the background's texture
    bool quiet = false;       ///< has nothing that the background lacks
    bool covered = false;
    bool trusted = false;  ///< shows the background
  };
  using Means = std::array<float, kernels::kBlockSums>;

  static Block judge(const Means& means, float black);
  void compare_blocks(const Layout& grid, const Noise& noise, const Observation& seen);
  template <class Measure>
  float high_among_alike(const Measure& measure);
  float trust_blocks();
  void fit_coefficients(const Model& model, Observation& seen) const;
  void fit_gain(const Model& model, Observation& seen);
  void fit_colour(const Model& model, Lighting& lighting) const;

  cv::Size size_;
  std::vector<Block> blocks_;
  std::vector<float> values_;
  cv::Mat2f field_;
  cv::Mat1f expected_;  // each block's luma if it shows the background
};

}  // namespace rpca
