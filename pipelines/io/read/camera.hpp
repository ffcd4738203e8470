#pragma once

#include <chrono>
#include <cmath>
#include <exception>
#include <optional>
#include <string>

#include "io/read/connection.hpp"

namespace rpca::io {

/// One stream of a camera. Once it has started it reconnects for ever, unless the login is refused.
class Camera final : public Source {
 public:
  Camera(Address address, ReadOptions options);
  /// Takes only the packets of another stream of the camera that `leader` has started on, and keeps to its clock.
  Camera(Address address, ReadOptions options, const Camera& leader);

  /// Waits for the first frame or packet. False if the address turns out to be that of a file.
  bool start();
  Arrival read() override;

 private:
  using Seconds = std::chrono::duration<double>;
  using Moment = std::chrono::time_point<std::chrono::steady_clock, Seconds>;

  static constexpr Seconds kFirstPause{0.5};
  static constexpr Seconds kLongestPause{8};

  bool connect();
  Arrival poll();
  void place(Arrival& arrival);
  void disconnect();
  Arrival recover(const std::string& cause);

  Address address_;
  ReadOptions options_;
  Connection::Use use_ = Connection::Use::kFrames;
  CameraClock clock_;
  std::optional<Connection> connection_;
  std::optional<Moment> streaming_since_;
  bool second_choice_ = false;
  Seconds pause_ = kFirstPause;
  Moment next_try_;
  Moment next_warning_;
  std::string trouble_;  // what was last reported of the present outage
  std::exception_ptr refusal_;

  std::optional<Arrival> first_;
  double origin_ = NAN;
  double last_time_ = -INFINITY;
};

}  // namespace rpca::io
