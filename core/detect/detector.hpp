#pragma once

#include "detect/evidence.hpp"
#include "rpca/settings.hpp"

namespace rpca {

/// Finds the objects in a frame that is registered and lit: weighs the evidence, removes shadows and cleans up.
class Detector {
 public:
  explicit Detector(cv::Size cells);

  /// The result is valid until the next call.
  const Detection& detect(const Registration& view, const Light& light, const Noise& noise, const Settings& settings);

  [[nodiscard]] const Detection& last() const { return found_; }
  /// For a next frame that does not follow on the last.
  void restart() { found_.covered.clear(); }

 private:
  Evidence evidence_;
  Detection found_;
};

}  // namespace rpca
