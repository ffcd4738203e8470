#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "io/frames/libav.hpp"
#include "io/read/address.hpp"
#include "io/read/reader.hpp"
#include "io/read/tls_tunnel.hpp"

namespace rpca::io {

/// The packets of a file, a pipe, a device or a server. It is the one place that tells FFmpeg what it may open: a name
/// is never a protocol, a local input never reaches the network nor a remote one the disk, and certificates are
/// checked. Its calls throw std::runtime_error with the cause, or LoginRefused.
class Demuxer {
 public:
  /// Any wait ends once `options.stop` gives true, and one for a camera or a server also after `options.timeout`.
  Demuxer(Address address, const ReadOptions& options);
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;
  ~Demuxer();

  /// Asks an HTTP server for the address, and returns the type of its answer, in lower case.
  std::string request();
  /// In place of open(): the next bytes of that answer, valid until the next call, or none at its end. It waits only as
  /// long as request() or start_waiting() last allowed.
  [[nodiscard]] std::string_view read_answer();
  void start_waiting(double seconds);
  /// `format` is FFmpeg's name for it, or null to go by the content.
  void open(const char* format = nullptr, const std::string& options = {});
  /// Reads ahead, to learn what the header does not state.
  void look_ahead();

  [[nodiscard]] AVFormatContext& file() const { return *context_; }
  /// The first one. Throws if there is none.
  [[nodiscard]] const AVStream& video() const;
  /// The first one, or null.
  [[nodiscard]] const AVStream* sound() const;
  /// The size that a Matroska file states; otherwise 0.
  [[nodiscard]] std::int64_t stated_bytes() const { return stated_bytes_; }
  /// Null at the end.
  [[nodiscard]] Owned<AVPacket> read();
  /// Whether RTP packets have gone missing since the last call.
  [[nodiscard]] bool take_loss() { return std::exchange(notes_.lost_packets, false); }
  /// To a key frame at or before `stamp`, if the file's index is right.
  [[nodiscard]] bool seek(const AVStream& stream, std::int64_t stamp);

 private:
  using Clock = std::chrono::steady_clock;

  void open_path();
  void download();
  void read_from_descriptor(bool seekable);
  int read_path(std::uint8_t* bytes, int count);
  [[nodiscard]] std::string rtsp_url();
  [[nodiscard]] std::string allowed_protocols() const;
  void require_name_check() const;
  void add_rules(AVDictionary** options) const;
  [[nodiscard]] bool timed_out() const { return address_.kind != Address::Kind::kPath && Clock::now() > deadline_; }
  [[noreturn]] void fail(int code, bool connecting) const;
  [[nodiscard]] std::string explain_refusal() const;
  [[nodiscard]] std::string explain(int code, bool connecting) const;

  Address address_;
  std::function<bool()> stop_;
  double timeout_;
  std::string certificate_;
  std::string certificate_name_;
  LogNotes notes_;
  std::chrono::time_point<Clock, std::chrono::duration<double>> deadline_;
  AVIOInterruptCB interrupt_;
  AVIOInterruptCB handshake_interrupt_;
  bool shaking_hands_ = true;
  decltype(AVFormatContext::io_open) plain_open_ = nullptr;

  std::int64_t stated_bytes_ = 0;
  int descriptor_ = -1;
  Owned<AVIOContext> path_bytes_;
  AVIOContext* http_bytes_ = nullptr;
  std::string answer_;
  std::optional<TlsTunnel> tunnel_;
  AVFormatContext* context_ = nullptr;
};

/// The cause of a timeout.
[[nodiscard]] std::string describe_silence(double seconds);

}  // namespace rpca::io
