#pragma once

#include "detect/observation.hpp"
#include "rpca/settings.hpp"

namespace rpca {

/// Keeps of a frame's objects only what is darker, or only what is brighter, than the background.
///
/// That is for what is shown and tracked. The learner needs them all: the rest is no more to be learned, and a dark
/// object leaves a bright ghost.
class PolaritySieve {
 public:
  /// Valid until the next call, and for as long as `seen` is.
  [[nodiscard]] Observation sift(const Observation& seen, Polarity polarity);

 private:
  Detection kept_;
};

}  // namespace rpca
