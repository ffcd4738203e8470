#pragma once

#include <thread>

#include "io/frames/libav.hpp"

namespace rpca::io {

/// Carries one connection from a port on 127.0.0.1 over a TLS connection that is open, and so checked, already.
///
/// Before FFmpeg 8, its RTSP client takes any certificate and cannot be given a connection. Through this it speaks
/// plain RTSP. The tunnel knows no password, so another local program that got to the port first would gain nothing.
class TlsTunnel {
 public:
  /// Takes over `secure`, which was opened with AVIO_FLAG_READ_WRITE and AVIO_FLAG_NONBLOCK. Throws AvError.
  explicit TlsTunnel(AVIOContext* secure);
  TlsTunnel(const TlsTunnel&) = delete;
  TlsTunnel& operator=(const TlsTunnel&) = delete;
  /// What was sent to the port still goes out.
  ~TlsTunnel();

  [[nodiscard]] int port() const { return port_; }

 private:
  void carry(int local, const std::stop_token& stop);

  AVIOContext* secure_;
  int listener_;
  int port_ = 0;
  std::jthread carrier_;
};

}  // namespace rpca::io
