#pragma once

#include <deque>
#include <memory>
#include <string>

#include "commands/common/outbox.hpp"
#include "commands/watch/alerts/alert.hpp"
#include "commands/watch/alerts/mqtt_client.hpp"

namespace rpca::cli {

/// Publishes a camera's events, snapshots and state. It connects in the background and reconnects for ever; meanwhile
/// events wait, and so do the last few snapshots.
class MqttPublisher {
 public:
  /// `id` is as camera_id() gives it, and `name` is what Home Assistant shows.
  MqttPublisher(const Broker& broker, const std::string& id, const std::string& name);

  void post(const Alert& alert);
  /// As for an Outbox.
  void close() { outbox_.close(); }
  void finish() { outbox_.finish(); }

 private:
  class Courier;

  struct State {
    bool motion = false;
    bool camera = true;
  };

  struct Letter {
    std::string line;
    std::weak_ptr<const std::string> jpeg;
    State state;  // after the event
    std::chrono::steady_clock::time_point posted;
  };

  State state_;
  std::deque<std::shared_ptr<const std::string>> last_jpegs_;
  Outbox<Letter> outbox_;
};

}  // namespace rpca::cli
