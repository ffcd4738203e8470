#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>
#include <utility>

#include "io/read/connection.hpp"
#include "io/read/source.hpp"

namespace rpca::io {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;
using Moment = std::chrono::time_point<std::chrono::steady_clock, Seconds>;

constexpr Seconds kFirstPause = 0.5s;
constexpr Seconds kLongestPause = 8s;
constexpr Seconds kWarningInterval = 10min;
constexpr double kLeastStep = 0.001;

Moment now() { return std::chrono::steady_clock::now(); }

class Camera final : public Source {
 public:
  Camera(Address address, ReadOptions options) : address_{std::move(address)}, options_{std::move(options)} {
    facts = {.name = address_.name, .live = true};
  }

  /// False if the address turns out to be that of a file.
  bool start() {
    while (!first_.frame && !options_.stop()) {
      try {
        if (!connection_ && !connect()) return false;
        first_ = poll();
      } catch (const std::runtime_error&) {
        disconnect();
        if (!second_choice_) throw;
      }
    }
    return true;
  }

  Arrival read() override {
    if (first_.frame) return std::exchange(first_, {});
    try {
      while (now() < next_try_ && !options_.stop()) std::this_thread::sleep_for(20ms);
      if (options_.stop()) return {.ended = true};
      if (!connection_ && !connect()) throw std::runtime_error("it answers with no MJPEG stream");
      return poll();
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& cause) {
      return options_.stop() ? Arrival{.ended = true} : recover(cause.what());
    }
  }

 private:
  bool connect() { return connection_.emplace(address_, options_, clock_).open(second_choice_); }

  Arrival poll() {
    Arrival arrival = connection_->poll();
    if (!arrival.frame) return arrival;
    // The first frame may come long after the first packet.
    if (std::isnan(origin_)) origin_ = arrival.frame->time;
    arrival.frame->time = last_time_ = std::fmax(arrival.frame->time - origin_, last_time_ + kLeastStep);
    for (Packet& packet : arrival.packets) packet.time -= origin_;
    if (!streaming_since_) streaming_since_ = now();
    trouble_.clear();
    if (connection_->fell_behind() && now() >= next_warning_) {
      next_warning_ = now() + kWarningInterval;
      arrival.warning =
          fmt::format("frames of '{}' come faster than they can be examined, so some are skipped", facts.name);
    }
    return arrival;
  }

  /// A server that offers video and then sends none gets the other transport, and a device the other format.
  void disconnect() {
    const bool has_choice =
        address_.kind == Address::Kind::kDevice || (address_.url.starts_with("rtsp:") && connection_->offered_video());
    second_choice_ = !second_choice_ && has_choice && !streaming_since_;
    streaming_since_.reset();
    connection_.reset();
  }

  Arrival recover(const std::string& cause) {
    // A camera that fails again at once gets no fresh start.
    if (streaming_since_ && now() - *streaming_since_ > kLongestPause) pause_ = kFirstPause;
    disconnect();
    next_try_ = now() + std::exchange(pause_, std::min(2 * pause_, kLongestPause));
    const bool news = std::exchange(trouble_, cause) != cause;
    return {.warning = news ? fmt::format("lost '{}': {}; trying again", facts.name, cause) : "", .lost = true};
  }

  Address address_;
  ReadOptions options_;
  CameraClock clock_;
  std::optional<Connection> connection_;
  std::optional<Moment> streaming_since_;
  bool second_choice_ = false;
  Seconds pause_ = kFirstPause;
  Moment next_try_;
  Moment next_warning_;
  std::string trouble_;  // what was last reported of the present outage

  Arrival first_;
  double origin_ = NAN;
  double last_time_ = -kLeastStep;
};

}  // namespace

std::unique_ptr<Source> open_camera(const Address& address, const ReadOptions& options) {
  auto camera = std::make_unique<Camera>(address, options);
  return camera->start() ? std::move(camera) : nullptr;
}

}  // namespace rpca::io
