#pragma once

#include <vector>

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
    bool textured = false;
    bool recognised = false;  ///< has the background's texture
    bool quiet = false;       ///< has nothing that the background lacks
    bool covered = false;
    float trust = 0;
    float excess = 0;

    [[nodiscard]] float ratio() const;
  };

  void compare_blocks(const Layout& grid, const Noise& noise, const Observation& seen);
  float trust_blocks();
  void fit_coefficients(const Model& model, Lighting& lighting) const;
  float fit_gain(const Model& model, Lighting& lighting);
  void fit_colour(const Model& model, Lighting& lighting) const;

  cv::Size size_;
  std::vector<Block> blocks_;
  std::vector<float> ratios_;
  cv::Mat1f expected_;
  cv::Mat1f weights_;
  cv::Mat1f values_;
};

}  // namespace rpca
