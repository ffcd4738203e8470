#pragma once

#include <cstdint>
#include <string>

#include "rpca/method.hpp"

namespace rpca {

/// A switch that may be left to the engine, which then goes by the video.
enum class Tristate : std::uint8_t { kAuto, kOn, kOff };

/// Which side of the background's brightness counts.
enum class Polarity : std::uint8_t { kBoth, kDarker, kBrighter };

/// Everything that a user can set on a stream. This is the only place that holds defaults; options.hpp has the
/// meanings and ranges. Times are seconds of stream time.
struct Settings {
  Method method = Method::kArpca;
  int window = 24;
  double history = 20;
  double lookahead = 0;
  double sensitivity = 0.5;
  double hold = 60;
  bool shadows = false;
  bool freeze = false;
  int sketch_pixels = 256;
  int threads = 0;
  Tristate local_light = Tristate::kAuto;
  bool steady = true;
  double min_area = 0;
  double max_area = 1;
  Polarity polarity = Polarity::kBoth;

  // The rest, and `lookahead`, are a Session's: an Engine reads no files and raises no events.
  double min_duration = 0;
  double quiet_time = 2;
  std::string zones{};
  std::string zones_picture{};
  std::string regions{};
  std::string lines{};
  std::string load_model{};
  std::string save_model{};
  double save_interval = 3600;
  std::string empty_scene{};

  friend bool operator==(const Settings&, const Settings&) = default;
};

}  // namespace rpca
