#pragma once

#include <fstream>
#include <sstream>

#include "watch_file.hpp"

namespace rpca::test {

/// Mosquitto on 127.0.0.1, and a subscriber to all that it hears.
class TestBroker {
 public:
  explicit TestBroker(std::filesystem::path folder) : folder_{std::move(folder)} {}

  /// `settings` are lines for its listener, and `login` is what the subscriber then needs.
  void start(const std::string& settings = "allow_anonymous true", const Words& login = {}) {
    // Started as root, it would become a user who cannot read the test's files, and outlive the test.
    std::ofstream{folder_ / "broker.conf"} << "user root\nlog_type all\nset_tcp_nodelay true\nlistener "
                                           << port_.number() << " 127.0.0.1\n"
                                           << settings << '\n';
    server.emplace(Words{"sh", "-c", R"(PATH=$PATH:/usr/sbin exec mosquitto -c "$0")", folder_ / "broker.conf"},
                   folder_ / "broker");
    ASSERT_TRUE(eventually([&] { return occurrences(server->err(), " running") > 0; })) << server->err();
    Words words{"mosquitto_sub", "-h", "127.0.0.1", "-p", port_.number(), "-t", "#", "-F", "%U %t %x"};
    words.insert(words.end(), login.begin(), login.end());
    subscriber_.emplace(words, folder_ / "subscriber");
    ASSERT_TRUE(eventually([&] { return occurrences(server->err(), "Sending SUBACK") > 0; })) << server->err();
  }

  void kill() {
    subscriber_.reset();
    server.reset();
  }

  [[nodiscard]] std::string address(const std::string& start = "mqtt://") const {
    return start + "127.0.0.1:" + port_.number();
  }

  struct Message {
    double time = 0;
    std::string topic;
    std::string payload;
  };

  /// Since start(), in order, on the topics that begin with `topic`.
  [[nodiscard]] std::vector<Message> heard(const std::string& topic) const {
    const std::string text = subscriber_->out();
    std::istringstream lines{text.substr(0, text.rfind('\n') + 1)};
    std::vector<Message> messages;
    std::string hex;
    for (Message message; lines >> message.time >> message.topic >> hex; message = {}) {
      if (!message.topic.starts_with(topic)) continue;
      for (std::size_t at = 0; at < hex.size(); at += 2) {
        message.payload += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
      }
      messages.push_back(message);
    }
    return messages;
  }

  /// Their payloads, each on a line.
  [[nodiscard]] std::string said(const std::string& topic) const {
    std::string text;
    for (const Message& message : heard(topic)) text += message.payload + '\n';
    return text;
  }

  [[nodiscard]] bool says(const std::string& topic, const std::string& part, int times = 1) const {
    return eventually([&] { return occurrences(said(topic), part) >= times; });
  }

  std::optional<Child> server;

 private:
  std::filesystem::path folder_;
  Port port_;
  std::optional<Child> subscriber_;
};

}  // namespace rpca::test
