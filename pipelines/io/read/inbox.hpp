#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>

#include "io/frames/libav.hpp"

namespace rpca::io {

/// A camera's packets on their way from the thread that receives them to the one that decodes them.
class Inbox {
 public:
  using Clock = std::chrono::steady_clock;

  struct Item {
    Owned<AVPacket> packet;
    double time = 0;
    bool is_sound = false;
    /// False if `time` is only when it came. Pictures that come in a burst are then spread over the pause before it.
    bool is_timed = true;
    bool is_late = false;  ///< the taker is far behind, or earlier packets were dropped because it was
    Clock::time_point arrival = Clock::now();
  };

  void put(Item item);
  /// take() throws `fault` once it has given all else.
  void close(std::exception_ptr fault);
  /// Nothing if none is ready within `patience`.
  [[nodiscard]] std::optional<Item> take(std::chrono::milliseconds patience);

 private:
  /// False while the burst may go on.
  bool spread_burst();

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Item> items_;
  std::size_t bytes_ = 0;
  bool overflowed_ = false;
  std::exception_ptr fault_;
  std::optional<double> spread_until_;
  double usual_step_ = 1.0 / 25;
};

}  // namespace rpca::io
