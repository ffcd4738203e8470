#include "commands/watch/alerts/mqtt.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "commands/watch/alerts/home_assistant.hpp"
#include "rpca/motion.hpp"

namespace rpca::cli {

using namespace std::chrono_literals;

/// The publisher's thread.
class MqttPublisher::Courier {
 public:
  Courier(Broker broker, const std::string& id, std::string name, Outbox<Letter>::Queue& letters)
      : broker_{std::move(broker)}, topics_{broker_.prefix, id}, name_{std::move(name)}, letters_{letters} {}

  void run() {
    while (!letters_.abandoned()) {
      try {
        return serve();
      } catch (const std::runtime_error& cause) {
        if (std::exchange(trouble_, cause.what()) != cause.what() && !letters_.abandoned()) {
          warn(fmt::format("no connection to the broker '{}': {}; trying again", broker_.name, cause.what()));
        }
      }
      if (!pause()) return;
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr Clock::duration kFirstPause = 500ms;
  static constexpr Clock::duration kLongestPause = 8s;
  // Motion that ended longer ago than this must not switch on a light now.
  static constexpr Clock::duration kStale = 10s;

  void serve() {
    // With the same id each time, the broker ends a dead connection, and publishes its will, before this one speaks.
    MqttClient client{broker_, topics_.device, offline(), [this] { return letters_.abandoned(); }};
    const Clock::time_point connected = Clock::now();
    for (const auto& [topic, config] : discovery_messages(topics_, name_)) client.publish({topic, config, true});
    if (!std::exchange(trouble_, {}).empty()) say(fmt::format("the broker '{}' is back", broker_.name));

    published_.reset();
    while (in_hand_ || !letters_.drained()) {
      if (!in_hand_) in_hand_ = letters_.take(published_ ? 250ms : 0ms);
      if (!in_hand_ || in_hand_->posted > connected - kStale) publish_state(client);
      in_hand_ ? deliver(client) : client.tend();
      // A broker that hangs up at once, as it does if two cameras have one name, gets no fresh start.
      if (Clock::now() > connected + kLongestPause) pause_ = kFirstPause;
    }
    publish_state(client);
    client.publish(offline());
    client.disconnect();
  }

  // The picture goes first, so that whatever the event sets off finds it.
  void deliver(MqttClient& client) {
    // It is tried once: a broker hangs up on a message that is too large for it.
    if (const auto jpeg = std::exchange(in_hand_->jpeg, {}).lock()) client.publish({topics_.snapshot, *jpeg, true});
    client.publish({topics_.event, in_hand_->line});
    state_ = in_hand_->state;
    in_hand_.reset();
    if (published_) publish_state(client);
  }

  void publish_state(MqttClient& client) {
    if (!published_ || published_->motion != state_.motion) {
      client.publish({topics_.motion, state_.motion ? "ON" : "OFF", true});
    }
    if (!published_ || published_->camera != state_.camera) {
      client.publish({topics_.camera, state_.camera ? "online" : "offline", true});
    }
    if (!published_) client.publish({topics_.availability, "online", true});
    published_ = state_;
  }

  /// False if there is nothing left to wait for.
  bool pause() {
    const Clock::time_point end = Clock::now() + std::exchange(pause_, std::min(2 * pause_, kLongestPause));
    for (; Clock::now() < end && !letters_.abandoned(); std::this_thread::sleep_for(50ms)) {
      if (!in_hand_ && letters_.drained()) return false;
    }
    return true;
  }

  [[nodiscard]] MqttMessage offline() const { return {topics_.availability, "offline", true}; }

  Broker broker_;
  Topics topics_;
  std::string name_;
  Outbox<Letter>::Queue& letters_;
  std::optional<Letter> in_hand_;
  State state_;                     // after the last letter that was delivered
  std::optional<State> published_;  // on this connection
  Clock::duration pause_ = kFirstPause;
  std::string trouble_;
};

MqttPublisher::MqttPublisher(const Broker& broker, const std::string& id, const std::string& name)
    : outbox_{fmt::format("the broker '{}'", broker.name), Backlog::kDropOldest,
              [=](Outbox<Letter>::Queue& letters) { Courier{broker, id, name, letters}.run(); }} {}

void MqttPublisher::post(const Alert& alert) {
  constexpr std::size_t kMostJpegs = 16;
  if (alert.kind == name(MotionEvent::Kind::kMotionStart)) state_.motion = true;
  if (alert.kind == name(MotionEvent::Kind::kMotionEnd)) state_.motion = false;
  if (alert.kind == kCameraLost || alert.kind == kCameraBack) state_.camera = alert.kind == kCameraBack;
  if (alert.jpeg) last_jpegs_.push_back(alert.jpeg);
  if (last_jpegs_.size() > kMostJpegs) last_jpegs_.pop_front();
  outbox_.post({alert.line, alert.jpeg, state_, std::chrono::steady_clock::now()});
}

}  // namespace rpca::cli
