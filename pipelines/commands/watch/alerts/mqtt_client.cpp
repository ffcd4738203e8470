#include "commands/watch/alerts/mqtt_client.hpp"

#include <fmt/core.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include "cli/command.hpp"
#include "io/frames/libav.hpp"
#include "io/read/address.hpp"

namespace rpca::cli {
namespace {

constexpr int kAtLeastOnce = 1;
constexpr int kKeepAliveSeconds = 30;  // a broker that is silent for twice as long counts as lost

mosquitto* new_mosquitto(const std::string& id, void* owner) {
  [[maybe_unused]] static const int started = mosquitto_lib_init();
  return mosquitto_new(id.c_str(), true, owner);
}

}  // namespace

Broker parse_broker(const std::string& url, const std::string& password_file, const std::string& certificate) {
  const bool tls = url.starts_with("mqtts://");
  if (!tls && !url.starts_with("mqtt://")) throw UsageError("--mqtt takes an address such as mqtt://user@host:1883");
  const io::Address address = io::parse_address(url, password_file, "RPCA_MQTT_PASSWORD");
  std::array<char, 256> host{};
  std::array<char, 1024> path{};
  int port = -1;
  av_url_split(nullptr, 0, nullptr, 0, host.data(), host.size(), &port, path.data(), path.size(), address.url.c_str());

  std::string prefix = path.data();
  prefix.erase(0, prefix.find_first_not_of('/'));
  prefix.erase(prefix.find_last_not_of('/') + 1);
  if (prefix.find_first_of("+#?") != std::string::npos || prefix.starts_with('$') ||
      mosquitto_validate_utf8(prefix.data(), static_cast<int>(prefix.size())) != MOSQ_ERR_SUCCESS) {
    throw UsageError("the path in --mqtt is the start of each topic, so it cannot hold +, #, ? or a leading $");
  }
  if (port == 0 || port < -1 || port > 65535) throw UsageError("the port in --mqtt must be a number from 1 to 65535");
  if (!password_file.empty() && address.user.empty()) {
    throw UsageError("--mqtt-password-file needs a user in --mqtt, as in mqtt://user@host");
  }
  if (!certificate.empty() && !tls) throw UsageError("--mqtt-certificate needs an address with mqtts://");
  if (!certificate.empty() && access(certificate.c_str(), R_OK) != 0) {
    throw std::system_error(errno, std::generic_category(), fmt::format("cannot read '{}'", certificate));
  }
  const int usual_port = tls ? 8883 : 1883;
  return {.name = address.name,
          .host = host.data(),
          .port = port > 0 ? port : usual_port,
          .tls = tls,
          .certificate = certificate,
          .user = address.user,
          .password = address.password,
          .prefix = prefix.empty() ? "rpca" : prefix};
}

MqttClient::MqttClient(const Broker& broker, const std::string& id, const MqttMessage& will,
                       std::function<bool()> give_up)
    : give_up_{std::move(give_up)}, handle_{new_mosquitto(id, this), mosquitto_destroy} {
  mosquitto* handle = handle_.get();
  if (handle == nullptr) throw std::bad_alloc{};
  mosquitto_connect_callback_set(handle, [](mosquitto*, void* self, int refusal) {
    static_cast<MqttClient*>(self)->refusal_ = refusal;
    static_cast<MqttClient*>(self)->answered_ = true;
  });
  mosquitto_publish_callback_set(handle,
                                 [](mosquitto*, void* self, int) { static_cast<MqttClient*>(self)->answered_ = true; });
  check(mosquitto_int_option(handle, MOSQ_OPT_TCP_NODELAY, 1));
  check(mosquitto_will_set(handle, will.topic.c_str(), static_cast<int>(will.payload.size()), will.payload.data(),
                           kAtLeastOnce, will.retained));
  if (!broker.user.empty()) {
    check(mosquitto_username_pw_set(handle, broker.user.c_str(),
                                    broker.password.empty() ? nullptr : broker.password.c_str()));
  }
  if (broker.tls) {
    check(broker.certificate.empty()
              ? mosquitto_int_option(handle, MOSQ_OPT_TLS_USE_OS_CERTS, 1)
              : mosquitto_tls_set(handle, broker.certificate.c_str(), nullptr, nullptr, nullptr, nullptr));
  }
  check(mosquitto_connect(handle, broker.host.c_str(), broker.port, kKeepAliveSeconds));
  await_answer();
}

MqttClient::~MqttClient() = default;

void MqttClient::publish(const MqttMessage& message) {
  check(mosquitto_publish(handle_.get(), nullptr, message.topic.c_str(), static_cast<int>(message.payload.size()),
                          message.payload.data(), kAtLeastOnce, message.retained));
  await_answer();
}

void MqttClient::tend() { check(mosquitto_loop(handle_.get(), 0, 1)); }

void MqttClient::disconnect() { mosquitto_disconnect(handle_.get()); }

void MqttClient::await_answer() {
  constexpr int kGlanceMilliseconds = 100;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{2 * kKeepAliveSeconds};
  while (!std::exchange(answered_, false)) {
    if (give_up_() || std::chrono::steady_clock::now() > deadline) throw std::runtime_error("it does not answer");
    check(mosquitto_loop(handle_.get(), kGlanceMilliseconds, 1));
  }
}

void MqttClient::check(int result) const {
  if (result == MOSQ_ERR_SUCCESS) return;
  if (refusal_ == CONNACK_REFUSED_BAD_USERNAME_PASSWORD || refusal_ == CONNACK_REFUSED_NOT_AUTHORIZED) {
    throw std::runtime_error("it refused the user name or the password");
  }
  // libmosquitto gives EPROTO for a handshake that failed.
  if (result == MOSQ_ERR_TLS || (result == MOSQ_ERR_ERRNO && errno == EPROTO)) {
    throw std::runtime_error("TLS failed; --mqtt-certificate takes a certificate that the system does not trust");
  }
  std::string cause = refusal_ != 0 ? mosquitto_connack_string(refusal_) : mosquitto_strerror(result);
  if (cause.ends_with('.')) cause.pop_back();
  throw std::runtime_error(cause);
}

}  // namespace rpca::cli
