#include "io/read/tls_tunnel.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <span>

namespace rpca::io {
namespace {

// FFmpeg does not tell the socket of a TLS connection, so that one is looked at this often.
constexpr int kGlanceMilliseconds = 5;

bool is_ready(int socket, int events, int milliseconds) {
  pollfd wanted{socket, static_cast<decltype(pollfd::events)>(events), 0};
  return poll(&wanted, 1, milliseconds) > 0;
}

}  // namespace

TlsTunnel::TlsTunnel(AVIOContext* secure) : secure_{secure}, listener_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)} {
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, generic, size) != 0 || listen(listener_, 1) != 0 || getsockname(listener_, generic, &size) != 0) {
    const int cause = errno;
    close(listener_);
    avio_closep(&secure_);
    throw AvError{AVERROR(cause)};
  }
  port_ = ntohs(address.sin_port);
  carrier_ = std::jthread{[this](const std::stop_token& stop) {
    while (!is_ready(listener_, POLLIN, kGlanceMilliseconds)) {
      if (stop.stop_requested()) return;
    }
    const int local = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    shutdown(listener_, SHUT_RDWR);
    if (local < 0) return;
    carry(local, stop);
    close(local);
  }};
}

TlsTunnel::~TlsTunnel() {
  carrier_ = {};
  close(listener_);
  avio_closep(&secure_);
}

void TlsTunnel::carry(int local, const std::stop_token& stop) {
  const int on = 1;
  setsockopt(local, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  std::array<std::uint8_t, 1 << 12> request{};
  std::array<std::uint8_t, 1 << 16> answer{};
  std::span<const std::uint8_t> unsent;
  for (bool idle = false, last = false; !last;) {
    last = stop.stop_requested();
    if (is_ready(local, POLLIN, idle ? kGlanceMilliseconds : 0)) {
      const ssize_t count = recv(local, request.data(), request.size(), 0);
      if (count <= 0) return;
      avio_write(secure_, request.data(), static_cast<int>(count));
      avio_flush(secure_);
      if (secure_->error < 0) return;
    }
    if (unsent.empty()) {
      const int count = avio_read_partial(secure_, answer.data(), answer.size());
      if (count < 0 && count != AVERROR(EAGAIN)) return;
      if (count > 0) unsent = std::span{answer}.first(count);
    }
    idle = unsent.empty() || !is_ready(local, POLLOUT, 0);
    if (idle) continue;
    const ssize_t sent = send(local, unsent.data(), unsent.size(), MSG_NOSIGNAL);
    if (sent < 0) return;
    unsent = unsent.subspan(sent);
  }
}

}  // namespace rpca::io
