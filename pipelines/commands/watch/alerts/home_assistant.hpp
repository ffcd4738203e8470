#pragma once

#include <string>
#include <utility>
#include <vector>

namespace rpca::cli {

/// Where one camera publishes.
struct Topics {
  /// All begin with PREFIX/ID/.
  Topics(const std::string& prefix, const std::string& id);

  std::string device;        ///< no topic: the camera's id among all of a broker's clients
  std::string availability;  ///< "online" while the command runs, else "offline"
  std::string camera;        ///< the same, while it also gets frames
  std::string motion;        ///< "ON" or "OFF"
  std::string event;         ///< each event's JSON
  std::string snapshot;      ///< the latest JPEG
};

/// The topics and payloads that make Home Assistant show a device called `name`.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> discovery_messages(const Topics& topics,
                                                                                  const std::string& name);

}  // namespace rpca::cli
