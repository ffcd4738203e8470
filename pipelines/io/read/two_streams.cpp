#include <fmt/core.h>

#include <array>
#include <atomic>
#include <utility>

#include "io/frames/worker.hpp"
#include "io/read/camera.hpp"

namespace rpca::io {
namespace {

/// The frames of one stream with the packets of another. While that one is down, the first one's packets stand in.
class TwoStreams final : public Source {
 public:
  TwoStreams(std::unique_ptr<Camera> examined, const Address& recorded, const ReadOptions& options)
      : examined_{std::move(examined)}, recorded_{recorded, until_closed(options), *examined_} {
    facts = examined_->facts;
    worker_.push([this] {
      if (!recorded_.start()) throw std::runtime_error("it is no camera");
      return Arrival{};
    });
  }
  ~TwoStreams() override { closing_ = true; }

  Arrival read() override {
    // A packet a step, and enough steps to ride out a wait for the other stream. Past that, packets wait in the inbox.
    constexpr std::size_t kMostAhead = 256;
    Arrival arrival = examined_->read();
    const std::vector<Packet> own = std::exchange(arrival.packets, {});
    while (worker_.ready() && arrival.warning.empty()) {
      Arrival other = take();
      if (!other.outage.empty()) source_ = nullptr;
      arrival.warning = other.warning;
      pass_on(other.packets, recorded_, arrival.packets);
    }
    if (source_ != &recorded_) pass_on(own, *examined_, arrival.packets);
    while (has_started_ && worker_.pending() < kMostAhead) worker_.push([this] { return recorded_.read(); });
    return arrival;
  }

 private:
  ReadOptions until_closed(ReadOptions options) {
    options.stop = [this, asked = options.stop] { return closing_ || asked(); };
    return options;
  }

  Arrival take() {
    const auto named = [this](const std::exception& error) {
      return fmt::format("the stream to record, '{}': {}", recorded_.facts.name, error.what());
    };
    try {
      Arrival arrival = worker_.pop();
      has_started_ = true;
      return arrival;
    } catch (const LoginRefused& error) {
      throw LoginRefused(named(error));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(named(error));
    }
  }

  void pass_on(const std::vector<Packet>& packets, const Camera& from, std::vector<Packet>& to) {
    for (const Packet& packet : packets) {
      // The larger stream mostly lags, so it would never get its turn if it had to follow on.
      const bool takes_over = &from == &recorded_ && source_ != &from && !packet.is_sound() && packet.is_key();
      if (takes_over) last_times_.fill(-INFINITY);
      double& last = last_times_[packet.is_sound() ? 1 : 0];
      if (packet.decode_time <= last) continue;
      if (!packet.is_sound() && packet.is_key()) source_ = &from;
      if (source_ != &from) continue;
      last = packet.decode_time + Packet::kLeastStep / 2;
      to.push_back(packet);
    }
  }

  std::atomic<bool> closing_ = false;
  std::unique_ptr<Camera> examined_;
  Camera recorded_;
  bool has_started_ = false;
  const Camera* source_ = nullptr;                          // whose packets are passed on
  std::array<double, 2> last_times_{-INFINITY, -INFINITY};  // of video and of sound
  Worker<Arrival> worker_;                                  // last, so that it ends before what it uses
};

}  // namespace

std::unique_ptr<Source> open_camera(const Address& address, const ReadOptions& options) {
  std::optional<Address> recorded;
  if (!options.record_location.empty() && options.on_packet) {
    recorded = parse_address(options.record_location, options.password_file, kPasswordVariable, options.password);
    if (recorded->kind != Address::Kind::kRtsp && recorded->kind != Address::Kind::kHttp) {
      throw std::runtime_error("the stream to record must have an rtsp:// or http:// address");
    }
  }
  auto camera = std::make_unique<Camera>(address, options);
  if (!camera->start()) return nullptr;
  if (!recorded) return camera;
  return std::make_unique<TwoStreams>(std::move(camera), *recorded, options);
}

}  // namespace rpca::io
