#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

struct mosquitto;

namespace rpca::cli {

struct Broker {
  std::string name;  ///< for messages; holds no password
  std::string host;
  int port = 0;
  bool tls = false;
  std::string certificate;  ///< empty for the system's certificates
  std::string user;
  std::string password;
  std::string prefix;  ///< of topics
};

/// From mqtt[s]://[user[:password]@]host[:port][/prefix]. The password may also come from `password_file` or from
/// RPCA_MQTT_PASSWORD. Throws, naming what is wrong and never the password.
[[nodiscard]] Broker parse_broker(const std::string& url, const std::string& password_file,
                                  const std::string& certificate);

struct MqttMessage {
  std::string topic;
  std::string_view payload;
  bool retained = false;
};

/// One connection to a broker. Its calls wait for the broker's answer, and throw std::runtime_error with the cause
/// alone once the connection is of no more use.
class MqttClient {
 public:
  /// The broker publishes `will` if the connection breaks. Waits end when `give_up` returns true.
  MqttClient(const Broker& broker, const std::string& id, const MqttMessage& will, std::function<bool()> give_up);
  MqttClient(const MqttClient&) = delete;
  MqttClient& operator=(const MqttClient&) = delete;
  ~MqttClient();

  void publish(const MqttMessage& message);
  /// Keeps an idle connection alive, and notices its end.
  void tend();
  /// Ends it so that the will is not published.
  void disconnect();

 private:
  void await_answer();
  void check(int result) const;

  std::function<bool()> give_up_;
  bool answered_ = false;
  int refusal_ = 0;
  std::unique_ptr<mosquitto, void (*)(mosquitto*)> handle_;
};

}  // namespace rpca::cli
