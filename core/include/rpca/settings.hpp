#pragma once

#include "rpca/method.hpp"

namespace rpca {

/// Everything that a user can set on a stream. This is the only place that holds defaults.
/// Times are seconds of stream time.
struct Settings {
  Method method = Method::kArpca;
  int window = 32;
  double history = 20;
  double lookahead = 0;
  double sensitivity = 0.5;
  double hold = 60;
  bool shadows = false;
  bool freeze = false;
  int sketch_pixels = 256;
  int threads = 0;

  friend bool operator==(const Settings&, const Settings&) = default;
};

}  // namespace rpca
