#include "watch/camera.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>
#include <utility>

#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/signals.hpp"
#include "media/input.hpp"
#include "media/normaliser.hpp"
#include "watch/connection.hpp"

namespace rpca::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr Seconds kFirstPause = 0.5s;
constexpr Seconds kLongestPause = 8s;
constexpr Seconds kWarningInterval = 10min;
constexpr double kLeastStep = 0.001;

void pause_for(Seconds pause) {
  for (const auto end = Clock::now() + pause; Clock::now() < end && !stop_requested();)
    std::this_thread::sleep_for(20ms);
}

class Camera : public Input {
 public:
  Camera(Address address, const InputOptions& options)
      : address_{std::move(address)},
        options_{options.camera},
        facts_{.name = address_.name, .live = true},
        normaliser_{options.frame_rate} {}

  /// False if the address turns out to be that of a file.
  bool start() {
    while (!first_) {
      if (stop_requested()) throw Interrupted(fmt::format("stopped before '{}' sent a picture", address_.name));
      try {
        first_ = poll();
      } catch (const ConnectionLost& cause) {
        if (connection_->is_file()) return false;
        disconnect();
        if (!udp_) throw std::runtime_error(fmt::format("cannot open '{}': {}", address_.name, cause.what()));
      }
    }
    return true;
  }

  std::optional<Picture> next() override {
    std::optional<Picture> picture = std::exchange(first_, std::nullopt);
    while (!picture && !stop_requested()) {
      try {
        picture = poll();
      } catch (const ConnectionLost& cause) {
        recover(cause.what());
      }
    }
    if (!picture) return picture;
    if (!std::exchange(trouble_, {}).empty()) say(fmt::format("'{}' is back", address_.name));
    if (connection_->fell_behind() && Clock::now() >= next_warning_) {
      next_warning_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(kWarningInterval);
      warn(fmt::format("frames of '{}' come faster than they can be examined, so some are skipped", address_.name));
    }
    pass_packets(*picture);
    return picture;
  }

  [[nodiscard]] const InputFacts& facts() const override { return facts_; }

 private:
  std::optional<Picture> poll() {
    if (!connection_) {
      connection_.emplace(address_, Connection::Options{options_.timeout, udp_, bool{options_.on_packet}});
    }
    const gst::SamplePtr sample = connection_->poll();
    if (!sample) return std::nullopt;
    Picture picture = normaliser_(sample.get());

    // Each connection has a clock of its own, which is tied to ours at its first frame.
    const Clock::time_point now = Clock::now();
    if (!origin_) origin_ = now;
    const double own_time = Seconds{now - *origin_}.count();
    const double camera_time = running_time(sample.get());
    if (!streaming_since_) {
      streaming_since_ = now;
      offset_ = own_time - (std::isnan(camera_time) ? 0 : camera_time);
    }
    picture.time = last_time_ =
        std::max(std::isnan(camera_time) ? own_time : camera_time + offset_, last_time_ + kLeastStep);
    return picture;
  }

  void pass_packets(const Picture& picture) {
    while (auto packet = connection_->take_packet(picture.time - offset_ + (kLeastStep / 2))) {
      packet->time += offset_;
      // Over HTTP only the decoder learns the size, and a recording has to state it.
      if (packet->is("image/jpeg")) {
        packet->caps.reset(gst_caps_new_simple("image/jpeg", "width", G_TYPE_INT, picture.format().width, "height",
                                               G_TYPE_INT, picture.format().height, nullptr));
      }
      options_.on_packet(std::move(*packet));
    }
  }

  /// TCP comes first because it loses nothing. A camera that offers video and then sends none gets the other transport.
  void disconnect() {
    udp_ = !udp_ && connection_->offered_video() && !streaming_since_;
    streaming_since_.reset();
    connection_.reset();
  }

  void recover(const std::string& cause) {
    if (trouble_.empty() && options_.on_lost) options_.on_lost();
    if (std::exchange(trouble_, cause) != cause) warn(fmt::format("lost '{}': {}; trying again", address_.name, cause));
    // A camera that fails again at once gets no fresh start.
    if (streaming_since_ && Clock::now() - *streaming_since_ > kLongestPause) pause_ = kFirstPause;
    disconnect();
    pause_for(std::exchange(pause_, std::min(2 * pause_, kLongestPause)));
  }

  Address address_;
  CameraOptions options_;
  InputFacts facts_;
  Normaliser normaliser_;

  std::optional<Connection> connection_;
  std::optional<Clock::time_point> streaming_since_;
  bool udp_ = false;
  Seconds pause_ = kFirstPause;
  std::string trouble_;  // what was last reported of the present outage
  Clock::time_point next_warning_;

  std::optional<Picture> first_;
  std::optional<Clock::time_point> origin_;
  double offset_ = 0;  // from the connection's time to ours
  double last_time_ = -kLeastStep;
};

}  // namespace

std::vector<Flag> camera_flags(CameraOptions& options) {
  return {
      text_flag("password-file", "FILE", "Read the camera's password from this file, rather than from RPCA_PASSWORD.",
                options.password_file),
      number_flag("timeout", "Seconds of silence after which a camera counts as lost.", options.timeout, 0.5, 3600.0)};
}

std::unique_ptr<Input> open_camera(const InputOptions& options) {
  std::optional<Address> address = parse_address(options.location, options.camera.password_file);
  if (!address) return nullptr;
  auto camera = std::make_unique<Camera>(std::move(*address), options);
  return camera->start() ? std::move(camera) : nullptr;
}

}  // namespace rpca::cli
