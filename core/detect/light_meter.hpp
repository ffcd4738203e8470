#pragma once

#include <vector>

#include "detect/observation.hpp"
#include "kernels/mask.hpp"
#include "model/model.hpp"

namespace rpca {

/// Finds a frame's light from the blocks that show the background. Light keeps a block's texture; an object does not.
class LightMeter {
 public:
  explicit LightMeter(const VideoFormat& grid);

  /// Starts afresh from the model's own light.
  void restart(const Model& model);
  /// Starts from the light of the frame before, in which `before` was found. It fills the unseen cells of `view` with
  /// their background. The result is valid until the next call.
  const Light& measure(Registration& view, const Model& model, const Noise& noise, const Detection& before);
  /// Moves the brightness against which exposure is measured a little towards this frame's.
  void get_used_to(const Observation& seen);

  [[nodiscard]] const Light& last() const { return light_; }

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
  void compare_blocks(const Layout& grid, const Noise& noise, const Registration& view, const BitMask& covered);
  template <class Measure>
  float high_among_alike(const Measure& measure);
  float trust_blocks();
  void fit_coefficients(const Model& model);
  void fit_gain(const Model& model);
  void fit_colour(const Model& model);
  void measure_colour_misfit(const Model& model);
  void draw_background(const Model& model, bool shifted);

  Light light_;
  float usual_brightness_ = 0;  // 0 before the first frame
  Projector projector_;
  std::uint64_t colour_revision_ = 0;  // of the model, and the light, in which the background's colour was drawn
  Lighting colour_light_;
  cv::Size size_;
  std::vector<Block> blocks_;
  std::vector<float> values_;
  cv::Mat2f field_;
  cv::Mat1f expected_;  // each block's luma if it shows the background
};

}  // namespace rpca
