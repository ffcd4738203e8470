#include "detect/analyser.hpp"

#include "image/grid.hpp"

namespace rpca {

Analyser::Analyser(const Geometry& geometry)
    : stabiliser{geometry}, light_meter{geometry.grid.format()}, detector{size_of(geometry.grid.format())} {}

void Analyser::restart(const Model& model) {
  light_meter.restart(model);
  detector.restart();
}

Observation Analyser::analyse_alone(ConstFrameView frame, const Model& model, const Noise& noise,
                                    const Settings& settings) {
  restart(model);
  Registration& view = stabiliser.locate(frame, light_meter.last().background);
  const Light& light = light_meter.measure(view, model, noise, detector.last());
  const Observation seen{view, light, detector.detect(view, light, noise, settings)};
  light_meter.get_used_to(seen);
  return seen;
}

}  // namespace rpca
