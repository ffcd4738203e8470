#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <string>

#include "io/frames/libav.hpp"
#include "io/read/address.hpp"

namespace rpca::io {

/// The packets of a file, a pipe, a device or a server. It is the one place that tells FFmpeg what it may open: a name
/// is never a protocol, a local input never reaches the network nor a remote one the disk, and certificates are
/// checked.
class Demuxer {
 public:
  /// Any wait ends once `stop` gives true, and one for a camera or a server also after `timeout` seconds.
  Demuxer(Address address, std::function<bool()> stop, double timeout);
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;
  ~Demuxer();

  /// Asks an HTTP server for the address, and returns the type of its answer, in lower case.
  std::string request();
  /// `format` is FFmpeg's name for it, or null to go by the content. Throws std::runtime_error with the cause.
  void open(const char* format = nullptr, const std::string& options = {});
  /// Reads ahead, to learn what the header does not state.
  void look_ahead();

  [[nodiscard]] AVFormatContext& file() const { return *context_; }
  /// The first one. Throws if there is none.
  [[nodiscard]] const AVStream& video() const;
  /// The size that a Matroska file states; otherwise 0.
  [[nodiscard]] std::int64_t stated_bytes() const { return stated_bytes_; }
  /// Null at the end. Throws std::runtime_error with the cause.
  [[nodiscard]] Owned<AVPacket> read();
  /// To a key frame at or before `stamp`, if the file's index is right.
  [[nodiscard]] bool seek(const AVStream& stream, std::int64_t stamp);

 private:
  using Clock = std::chrono::steady_clock;

  void open_path();
  void download();
  void read_from_descriptor(bool seekable);
  int read_path(std::uint8_t* bytes, int count);
  [[nodiscard]] std::string rules() const;
  void start_waiting(double seconds);
  [[nodiscard]] bool timed_out() const { return address_.kind != Address::Kind::kPath && Clock::now() > deadline_; }
  [[nodiscard]] std::string explain(int code, bool connecting) const;

  Address address_;
  std::function<bool()> stop_;
  double timeout_;
  std::chrono::time_point<Clock, std::chrono::duration<double>> deadline_;
  AVIOInterruptCB interrupt_;
  decltype(AVFormatContext::io_open) plain_open_ = nullptr;

  std::int64_t stated_bytes_ = 0;
  int descriptor_ = -1;
  Owned<AVIOContext> path_bytes_;
  AVIOContext* http_bytes_ = nullptr;
  AVFormatContext* context_ = nullptr;
};

}  // namespace rpca::io
