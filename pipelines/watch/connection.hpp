#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>

#include "media/pipeline.hpp"
#include "watch/address.hpp"
#include "watch/packet.hpp"

namespace rpca::cli {

/// Says why a connection is over, in words that follow the camera's name and hold no secret.
class ConnectionLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One session with a camera, from connecting until it fails. Times are running times of this session.
class Connection {
 public:
  struct Options {
    double timeout = 0;  ///< seconds of silence that end it
    bool udp = false;
    bool keep_packets = false;
  };

  Connection(const Address& address, const Options& options);

  /// The next decoded frame, or nothing if none comes within a moment. Throws ConnectionLost.
  [[nodiscard]] gst::SamplePtr poll();

  /// The next compressed frame, in the camera's order, unless it is later than `time`.
  [[nodiscard]] std::optional<Packet> take_packet(double time);

  /// Whether frames were left out since the last call because they were not taken in time.
  [[nodiscard]] bool fell_behind() { return fell_behind_.exchange(false); }
  /// Whether an RTSP server has offered video, so that address and password are right.
  [[nodiscard]] bool offered_video() const { return offered_video_; }
  /// Whether an HTTP server answered with what may be a video file.
  [[nodiscard]] bool is_file() const { return is_file_; }

 private:
  using Clock = std::chrono::steady_clock;

  void check();
  [[nodiscard]] std::string explain(const Pipeline::Problem& problem) const;

  // These run on GStreamer's threads.
  gboolean select_stream(GstCaps* caps);
  void link_stream(GstPad* pad);
  void read_headers(GstEvent* event);
  GstPadProbeReturn on_packet(GstPad* pad, GstPadProbeInfo* probe);
  void keep(Packet packet);
  void fail(std::string why);

  const Address address_;
  const Options options_;

  std::atomic<Clock::time_point> last_data_ = Clock::now();
  Clock::time_point last_frame_ = Clock::now();
  std::atomic<bool> fell_behind_ = false;
  std::atomic<bool> offered_video_ = false;
  std::atomic<bool> answered_ = false;
  std::atomic<bool> is_file_ = false;
  bool awaiting_key_ = true;
  double last_packet_time_ = 0;

  std::mutex mutex_;  // guards the next three
  std::deque<Packet> packets_;
  std::size_t packet_bytes_ = 0;
  std::string fault_;

  Pipeline pipeline_;  // last, so that its threads stop before what they use goes
  GstElement* backlog_;
  GstElement* sink_;
};

/// When `sample` is due, in seconds; NaN if it has no time.
[[nodiscard]] double running_time(GstSample* sample);

}  // namespace rpca::cli
