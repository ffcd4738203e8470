#pragma once

#include <functional>

#include "rpca/settings.hpp"
#include "stream/evidence.hpp"
#include "stream/light_meter.hpp"
#include "stream/steadier.hpp"

namespace rpca {

/// Looks at frame after frame against a model: steady, relight, weigh the evidence, clean up. It learns nothing.
class Observer {
 public:
  explicit Observer(const Geometry& geometry);

  /// Starts afresh from the model's own light.
  void expect(const Model& model);

  /// Work that needs only the frame's shift and lighting, and so can run beside the search for objects.
  using Meanwhile = std::function<void(const Observation&)>;

  /// The result refers to `frame`, and is valid until the next call.
  const Observation& observe(ConstFrameView frame, const Model& model, const Noise& noise, const Settings& settings,
                             const Meanwhile& meanwhile = {});

  [[nodiscard]] const Observation& last() const { return seen_; }

 private:
  void steady(ConstFrameView frame);
  void draw_background(const Model& model);
  void find_objects(const Noise& noise, const Settings& settings);

  const Geometry& geometry_;
  Steadier steadier_;
  LightMeter light_meter_;
  Projector projector_;
  Evidence evidence_;
  Observation seen_;
  std::uint64_t colour_revision_ = 0;  // of the model, and the light, in which the background's colour was drawn
  Lighting colour_light_;
};

}  // namespace rpca
