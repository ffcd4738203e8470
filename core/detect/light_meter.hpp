#pragma once

#include <vector>

#include "detect/blocks.hpp"
#include "detect/observation.hpp"
#include "image/smooth_field.hpp"
#include "model/model.hpp"

namespace rpca {

/// Finds a frame's light from the blocks that show the background.
class LightMeter {
 public:
  /// Unless light is `local`, one gain serves the whole frame.
  LightMeter(const VideoFormat& grid, bool local);

  /// Starts afresh from the model's own light.
  void restart(const Model& model);
  /// Starts from the light of the frame before, in which `before` was found. It fills the unseen cells of `view` with
  /// their background. Light that still fits is kept for some frames. The result is valid until the next call.
  const Light& measure(Registration& view, const Model& model, const Noise& noise, const Detection& before);
  /// Moves the brightness against which exposure is measured a little towards this frame's.
  void get_used_to(const Observation& seen);

  [[nodiscard]] const Light& last() const { return light_; }

 private:
  /// U and V of a block, in the frame and in the model.
  struct Colours {
    std::array<float, 2> shown{};
    std::array<float, 2> modelled{};
  };

  [[nodiscard]] bool still_fits(const Registration& view, const Model& model) const;
  void fit(const Registration& view, const Model& model, const Detection& before);
  float trust_blocks();
  void fit_coefficients(const Model& model);
  void fit_gain(const Model& model);
  void measure_exposure(const Model& model);
  void fit_colour(const Frame& grid, const Model& model);
  void measure_colour_misfit();
  template <class Measure>
  float high_among_alike(const Measure& measure);
  void draw_background(const Model& model, bool shifted);

  bool local_;
  Light light_;
  float usual_brightness_ = 0;  // 0 before the first frame
  float brightness_ = 0;
  int frames_to_keep_ = 0;
  std::uint64_t revision_ = 0;  // of the model, and how far off its background was, when the light was measured
  float misfit_ = 0;
  Projector projector_;
  std::uint64_t colour_revision_ = 0;  // of the model, and the light, in which the background's colour was drawn
  Lighting colour_light_;
  Blocks blocks_;
  cv::Mat1f expected_;  // each block's luma if it shows the background
  cv::Mat1f trusted_;   // 1 if it does
  cv::Mat1f modelled_;  // its luma by the basis alone
  cv::Mat1f sums_;
  cv::Mat1f weights_;
  SmoothField change_field_;
  SmoothField gain_field_;
  std::vector<Colours> colours_;  // for some of the blocks
  std::vector<float> values_;
};

}  // namespace rpca
