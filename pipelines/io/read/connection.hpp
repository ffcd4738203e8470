#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <thread>
#include <utility>

#include "io/read/camera_clock.hpp"
#include "io/read/camera_link.hpp"
#include "io/read/decoder.hpp"
#include "io/read/inbox.hpp"
#include "io/read/loss_watch.hpp"
#include "io/read/packet_copier.hpp"
#include "io/read/source.hpp"

namespace rpca::io {

/// One session with a camera, from connecting until it fails. A thread of its own takes the packets as they come, so a
/// slow caller never stalls the camera. Failures are std::runtime_error with the cause, which holds no secret.
class Connection {
 public:
  enum class Use : std::uint8_t { kFrames, kPacketsOnly };

  Connection(ReadOptions options, CameraClock& clock, Use use);
  ~Connection() { closing_ = true; }

  /// False if an HTTP server answers with a file. See open_camera_link().
  [[nodiscard]] bool open(const Address& address, bool second_choice);
  /// The next frame, if one comes within a moment, and the packets up to it.
  [[nodiscard]] Arrival poll();

  /// Whether frames were left out since the last call because they were not taken in time.
  [[nodiscard]] bool fell_behind() { return std::exchange(fell_behind_, false); }
  /// Whether the camera has offered video, so that address and password are right.
  [[nodiscard]] bool offered_video() const { return link_ != nullptr; }

 private:
  using Clock = std::chrono::steady_clock;

  void receive();
  void accept(const Inbox::Item& item, Arrival& arrival);
  [[nodiscard]] bool should_decode(const Inbox::Item& item);
  [[nodiscard]] VideoFrame place(Owned<AVFrame> decoded);

  std::atomic<bool> closing_ = false;
  ReadOptions options_;
  CameraClock& clock_;
  Use use_;
  std::unique_ptr<CameraLink> link_;

  std::optional<Decoder> decoder_;
  LossWatch losses_;
  std::optional<PacketCopier> copier_;
  std::optional<SoundCopier> sound_copier_;
  std::int64_t packets_ = 0;
  std::optional<Clock::time_point> fruitless_since_;  // the first packet that nothing has come of
  std::optional<Clock::time_point> awaiting_key_since_;
  bool fell_behind_ = false;

  Inbox inbox_;
  std::jthread receiver_;  // last, so that it ends before what it uses
};

}  // namespace rpca::io
