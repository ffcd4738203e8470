#pragma once

#include "detect/detector.hpp"
#include "detect/light_meter.hpp"
#include "detect/stabiliser.hpp"

namespace rpca {

/// The three steps from a frame to its mask. Each starts from what was found in the frame before; none learns.
struct Analyser {
  explicit Analyser(const Geometry& geometry, const Settings& settings = {});

  /// Starts afresh from the model's own light.
  void restart(const Model& model);
  /// All steps, for a frame that does not follow on the last. The result refers to `frame`, and lasts until the next.
  Observation analyse_alone(ConstFrameView frame, const Model& model, const Noise& noise, const Settings& settings);

  [[nodiscard]] Observation last() const { return {stabiliser.last(), light_meter.last(), detector.last()}; }

  Stabiliser stabiliser;
  LightMeter light_meter;
  Detector detector;
};

}  // namespace rpca
