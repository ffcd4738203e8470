#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "io/read/decoder.hpp"
#include "io/read/demuxer.hpp"
#include "io/read/source.hpp"

namespace rpca::io {

/// Seconds since a camera's first packet. Within one connection it goes by the camera's stamps, and across an outage or
/// a jump in them by the computer's clock.
class CameraClock {
 public:
  /// For a packet that has just come. `stamp` is NaN if it has none.
  double time_of(double stamp);
  void reconnect() { offset_ = NAN; }

 private:
  std::optional<std::chrono::steady_clock::time_point> last_arrival_;
  double latest_ = 0;
  double offset_ = NAN;
};

/// One session with a camera, from connecting until it fails. A thread of its own takes the packets as they come, so a
/// slow caller never stalls the camera. Failures are std::runtime_error with the cause, which holds no secret.
class Connection {
 public:
  Connection(const Address& address, const ReadOptions& options, CameraClock& clock);
  ~Connection() { closing_ = true; }

  /// False if an HTTP server answers with a file. The second choice is UDP for RTSP, and raw frames for a device.
  [[nodiscard]] bool open(bool second_choice);
  /// The next frame and the packets up to it, or nothing if none comes within a moment.
  [[nodiscard]] Arrival poll();

  /// Whether frames were left out since the last call because they were not taken in time.
  [[nodiscard]] bool fell_behind() { return std::exchange(fell_behind_, false); }
  /// Whether the camera has offered video, so that address and password are right.
  [[nodiscard]] bool offered_video() const { return video_ != nullptr; }

 private:
  using Clock = std::chrono::steady_clock;

  void receive();
  [[nodiscard]] Owned<AVPacket> take();
  void keep(Owned<AVPacket> packet);
  [[nodiscard]] std::vector<Packet> release_kept();

  Address address_;
  const ReadOptions& options_;
  CameraClock& clock_;
  std::atomic<bool> closing_ = false;
  Demuxer demuxer_;
  const AVStream* video_ = nullptr;
  AVRational rate_ = FrameInfo{}.rate;

  std::optional<Decoder> decoder_;
  Clock::time_point last_frame_;
  bool awaiting_key_ = true;
  bool fell_behind_ = false;
  Owned<AVBSFContext> header_finder_;
  std::vector<std::uint8_t> header_;  // the latest parameter sets
  std::vector<Packet> kept_;          // until a frame tells their size

  std::mutex mutex_;  // guards the next four
  std::deque<Owned<AVPacket>> queue_;
  std::size_t queued_bytes_ = 0;
  bool overflowed_ = false;
  std::string fault_;
  std::condition_variable arrived_;
  std::jthread receiver_;  // last, so that it ends before what it uses
};

}  // namespace rpca::io
