#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace rpca::cli {

class Input;
struct InputOptions;
struct Packet;

/// The callbacks run inside Input::next().
struct CameraOptions {
  std::string password_file{};
  double timeout = 10;  ///< seconds of silence after which a camera counts as lost
  /// Gets the camera's compressed frames, if it has any, each before the decoded one and on the same clock.
  std::function<void(Packet)> on_packet{};
  /// Called once for each outage, after the last frame before it.
  std::function<void()> on_lost{};
};

[[nodiscard]] std::vector<Flag> camera_flags(CameraOptions& options);

/// An RTSP stream, an HTTP MJPEG stream or a V4L2 device; null for any other input. Once it has given a frame it
/// reconnects for ever, and its clock runs on through outages. Throws std::runtime_error if no first frame comes.
[[nodiscard]] std::unique_ptr<Input> open_camera(const InputOptions& options);

}  // namespace rpca::cli
