#include "detect/analyser.hpp"

#include "image/grid.hpp"
#include "model/local_light.hpp"

namespace rpca {

Analyser::Analyser(const Geometry& geometry, const Settings& settings)
    : stabiliser{geometry, settings.steady},
      light_meter{geometry.grid.format(), light_is_local(settings, geometry.full.format())},
      detector{geometry} {}

void Analyser::restart(const Model& model) {
  light_meter.restart(model);
  detector.restart();
}

Observation Analyser::analyse_alone(ConstFrameView frame, const Model& model, const Noise& noise,
                                    const Settings& settings) {
  restart(model);
  Registration& view = stabiliser.locate(frame, light_meter.last().background);
  const Light& light = light_meter.measure(view, model, noise, detector.last());
  std::vector<Verdict> verdicts;
  for (const Blob& blob : detector.find_blobs(view, light, noise, settings)) {
    // One frame shows no travel, so what is solid gets the benefit of the doubt.
    verdicts.push_back({.is_object = blob.proven, .travels = blob.proven && blob.solid});
  }
  const Observation seen{view, light, detector.conclude(view, verdicts)};
  light_meter.get_used_to(seen);
  return seen;
}

}  // namespace rpca
