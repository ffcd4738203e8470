#pragma once

#include <csignal>
#include <fstream>
#include <iostream>

#include "watch_file.hpp"

namespace rpca::test {

/// A camera on 127.0.0.1, and the command that watches it.
class Live : public WithFolder {
 protected:
  static constexpr const char* kPassword = "s3cr@t/#: 100%";

  ~Live() override {
    if (HasFailure() && rpca) std::cerr << "rpca wrote:\n" << rpca->out() << rpca->err();
  }

  void start_camera(const std::string& codec, const Words& options = {}, int width = 160) {
    scheme = codec == "http" ? "http://" : "rtsp://";
    Words words{RPCA_TEST_CAMERA, codec, port.number(), std::to_string(width), std::to_string(width * 3 / 5)};
    words.insert(words.end(), options.begin(), options.end());
    camera.reset();
    camera.emplace(words, folder / "camera");
    ASSERT_TRUE(eventually([&] { return camera->out().starts_with("ready"); })) << camera->err();
  }

  [[nodiscard]] std::string address(const std::string& login = "", const std::string& path = "/video") const {
    return scheme + login + "127.0.0.1:" + port.number() + path;
  }

  void run(Words words, const Words& variables = {}) {
    words.insert(words.begin(), RPCA_COMMAND);
    rpca.reset();
    rpca.emplace(words, folder / "rpca", variables);
  }

  void watch(const Words& options = {}) {
    Words words{"watch", address(), "--record", clips, "--before", "1", "--after", "0.7", "--quiet-time", "0.5"};
    words.insert(words.end(), options.begin(), options.end());
    const int earlier = occurrences(camera->out(), "streaming");
    run(words);
    ASSERT_TRUE(eventually([&] { return occurrences(camera->out(), "streaming") > earlier; }));
  }

  [[nodiscard]] bool says(const std::string& text, int times = 1) {
    return eventually([&] { return occurrences(rpca->out() + rpca->err(), text) >= times; });
  }

  void warm_up() {
    ASSERT_TRUE(eventually([&] {
      const std::string said = camera->out();
      return said.find("warm", said.rfind("streaming")) != std::string::npos;
    }));
  }

  void intrude() {
    warm_up();
    intrude_now();
  }

  /// Returns once the event has started.
  void intrude_now() {
    const int earlier = occurrences(rpca->out(), "motion-start");
    camera->signal(SIGUSR1);
    ASSERT_TRUE(says("motion-start", earlier + 1));
  }

  void stop(int signal = SIGTERM) {
    rpca->signal(signal);
    EXPECT_EQ(rpca->exit_status(), 0);
  }

  [[nodiscard]] std::string outline() const {
    std::string text;
    for (const Json& event : events_in(rpca->out())) {
      const std::string kind = event.at("event");
      if (kind.starts_with("motion-") || kind == "scene-change") text += kind + ' ';
    }
    return text;
  }

  void expect_one_whole_recording(const std::string& codec) {
    ASSERT_TRUE(says("motion-end"));
    ASSERT_TRUE(eventually([&] { return is_complete(recordings().at(0)); }));
    stop();
    EXPECT_EQ(outline(), "motion-start motion-end ");
    ASSERT_EQ(recordings().size(), 1);
    const Playback clip = play(recordings()[0]);
    EXPECT_EQ(clip.codec, codec);
    EXPECT_GT(clip.intruder_enters, 0.9);
    EXPECT_GT(clip.intruder_leaves - clip.intruder_enters, 0.8);
    EXPECT_GT(clip.length - clip.intruder_leaves, 0.3);
    EXPECT_NEAR(clip.stated_length, clip.length, 0.3);
  }

  void expect_refusal(const Words& words, const std::string& cause, int status = 1) {
    run(words);
    EXPECT_EQ(rpca->exit_status(), status);
    EXPECT_EQ(occurrences(rpca->err(), "\n"), 1) << rpca->err();
    EXPECT_EQ(occurrences(rpca->err(), cause), 1) << rpca->err();
    EXPECT_EQ(occurrences(rpca->out() + rpca->err(), "s3cr"), 0) << rpca->err();
  }

  void check_passwords(const std::string& codec) {
    start_camera(codec, {std::string{"password="} + kPassword});
    expect_refusal({"watch", address()}, "wants a user name", 77);
    expect_refusal({"watch", address("admin@")}, "wants a password", 77);
    expect_refusal({"watch", address("admin:s3cr et@/x@")}, "refused the user name or the password", 77);
    const std::string login = std::string{"admin:"} + kPassword + "@";
    expect_refusal({"watch", address(login, "/other?pwd=s3cr")}, "no stream at this address");

    std::ofstream{folder / "secret"} << kPassword << "\r\n";
    const auto expect_entry = [&](const Words& words, const Words& variables = {}) {
      run(words, variables);
      EXPECT_EQ(rpca->exit_status(), 0);
      EXPECT_EQ(rpca->err(), "");
    };
    expect_entry({"watch", address(login), "--end", "0.1"});
    expect_entry({"watch", address("admin@"), "--end", "0.1", "--password-file", folder / "secret"});
    expect_entry({"watch", address("admin@"), "--end", "0.1"}, {std::string{"RPCA_PASSWORD="} + kPassword});
  }

  Port port;
  std::string scheme = "rtsp://";
  std::optional<Child> camera;
  std::optional<Child> rpca;
};

}  // namespace rpca::test
