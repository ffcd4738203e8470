#pragma once

#include <string>
#include <vector>

#include "../footage.hpp"
#include "rpca/settings.hpp"

namespace rpca::bench {

/// Cameras that deliver footage by the clock, whether or not the pipelines behind them keep up.
struct LiveTrial {
  std::string pipeline;  ///< after the camera. It ends in fakesinks, and the element named e, if any, gets `settings`
  Settings settings{};
  int cameras = 1;
  int fps = 25;
  double settling = 0;  ///< seconds at the start that are not counted
  double seconds = 0;
};

struct LiveResult {
  int frames = 0;
  int lost = 0;                   ///< frames that did not reach every sink
  std::vector<double> latencies;  ///< of the others, from the camera to the last sink, in seconds and in rising order
  double cores = 0;               ///< CPU time over wall time

  [[nodiscard]] double percentile(double share) const;
};

/// Ends early, with the rest counted as lost, once a pipeline is hopelessly behind.
[[nodiscard]] LiveResult run_live(const Footage& footage, const LiveTrial& trial);

}  // namespace rpca::bench
