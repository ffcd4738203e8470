#pragma once

#include "stream/detector.hpp"
#include "stream/light_meter.hpp"
#include "stream/reducer.hpp"
#include "stream/steadier.hpp"

namespace rpca {

/// Looks at frame after frame against a model: reduce, steady, relight, detect. It learns nothing.
class Observer {
 public:
  explicit Observer(const Geometry& geometry);

  /// Starts afresh from the model's own light.
  void expect(const Model& model);

  /// The result refers to `frame`, and is valid until the next call.
  const Observation& observe(ConstFrameView frame, const Model& model, const Noise& noise, const Settings& settings);

  [[nodiscard]] const Observation& last() const { return seen_; }

 private:
  void steady(ConstFrameView frame);
  void draw_background(const Model& model);

  const Geometry& geometry_;
  Reducer reduce_;
  Steadier steadier_;
  LightMeter light_meter_;
  Projector projector_;
  Detector detector_;
  Frame steadied_;
  Observation seen_;
};

}  // namespace rpca
