#include "io/read/camera.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>
#include <utility>

namespace rpca::io {
namespace {

auto now() { return std::chrono::steady_clock::now(); }

}  // namespace

Camera::Camera(Address address, ReadOptions options) : address_{std::move(address)}, options_{std::move(options)} {
  facts = {.name = address_.name, .live = true};
}

Camera::Camera(Address address, ReadOptions options, const Camera& leader)
    : address_{std::move(address)},
      options_{std::move(options)},
      use_{Connection::Use::kPacketsOnly},
      clock_{&leader.clock_},
      origin_{leader.origin_} {
  facts = {.name = address_.name, .live = true};
}

bool Camera::start() {
  while (!streaming_since_ && !options_.stop()) {
    try {
      if (!connection_ && !connect()) return false;
      first_ = poll();
    } catch (const LoginRefused&) {
      throw;
    } catch (const std::runtime_error&) {
      disconnect();
      if (!second_choice_) throw;
    }
  }
  return true;
}

Arrival Camera::read() {
  if (first_) return *std::exchange(first_, std::nullopt);
  if (refusal_) std::rethrow_exception(refusal_);  // reads that were asked for in advance must not log in again
  try {
    if (options_.stop()) return {.ended = true};
    if (now() < next_try_) return std::this_thread::sleep_for(std::chrono::milliseconds{20}), Arrival{};
    if (!connection_ && !connect()) throw std::runtime_error("it answers with no pictures");
    return poll();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const LoginRefused&) {
    refusal_ = std::current_exception();
    throw;
  } catch (const std::exception& cause) {
    return options_.stop() ? Arrival{.ended = true} : recover(cause.what());
  }
}

bool Camera::connect() { return connection_.emplace(options_, clock_, use_).open(address_, second_choice_); }

Arrival Camera::poll() {
  constexpr std::chrono::minutes kWarningInterval{10};
  Arrival arrival = connection_->poll();
  if (arrival.frame) place(arrival);
  if (!streaming_since_) {
    if (!arrival.frame && std::ranges::all_of(arrival.packets, &Packet::is_sound)) return {};
    streaming_since_ = now();
    trouble_.clear();
  }
  for (Packet& packet : arrival.packets) packet.delay(-origin_);
  if (connection_->fell_behind() && now() >= next_warning_) {
    next_warning_ = now() + kWarningInterval;
    arrival.warning =
        fmt::format("frames of '{}' come faster than they can be examined, so some are skipped", facts.name);
  }
  return arrival;
}

void Camera::place(Arrival& arrival) {
  constexpr double kLeastStep = 0.001;
  double& time = arrival.frame->time;
  const Seconds today = std::chrono::system_clock::now().time_since_epoch();
  arrival.place.time_of_day = today.count() - (clock_.now() - time);
  // The first frame may come long after the first packet.
  if (std::isnan(origin_)) origin_ = time;
  time = last_time_ = std::fmax(time - origin_, last_time_ + kLeastStep);
}

// A server that offers video and then sends none gets the other transport, and a device the other format.
void Camera::disconnect() {
  const bool has_choice =
      address_.kind == Address::Kind::kDevice || (address_.url.starts_with("rtsp:") && connection_->offered_video());
  second_choice_ = !second_choice_ && has_choice && !streaming_since_;
  streaming_since_.reset();
  connection_.reset();
}

Arrival Camera::recover(const std::string& cause) {
  // A camera that fails again at once gets no fresh start.
  if (streaming_since_ && now() - *streaming_since_ > kLongestPause) pause_ = kFirstPause;
  disconnect();
  next_try_ = now() + std::exchange(pause_, std::min(2 * pause_, kLongestPause));
  const bool news = std::exchange(trouble_, cause) != cause;
  return {.warning = news ? fmt::format("lost '{}': {}; trying again", facts.name, cause) : "", .outage = cause};
}

}  // namespace rpca::io
