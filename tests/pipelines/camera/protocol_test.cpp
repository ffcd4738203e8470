// Logins, encryption and the habits of real cameras, against servers on 127.0.0.1. These tests run in real time.
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "io/read/reader.hpp"
#include "watch/rig.hpp"

namespace rpca::test {
namespace {

using Words = std::vector<std::string>;

constexpr int kLoginRefused = 77;
constexpr double kFrameTime = 0.05;

class Protocol : public WithFolder {
 protected:
  Protocol() { set_password("s3cr"); }

  static void wait_for(const Child& server, const std::string& text = "ready", int times = 1) {
    ASSERT_TRUE(eventually([&] { return occurrences(server.out(), text) >= times; })) << server.out() << server.err();
  }

  /// The camera, and in front of it a gateway with these habits.
  void start(const std::string& codec, const Words& habits = {}, const Words& camera_habits = {}) {
    scheme = codec == "http" ? "http" : "rtsp";
    Words words{RPCA_TEST_CAMERA, codec, inner.number(), "160", "96"};
    words.insert(words.end(), camera_habits.begin(), camera_habits.end());
    camera.emplace(words, folder / "camera");
    words = {"python3", RPCA_GATEWAY, outer.number(), inner.number(), "--password-file", folder / "password"};
    words.insert(words.end(), habits.begin(), habits.end());
    gateway.emplace(words, folder / "gateway");
    wait_for(*camera);
    wait_for(*gateway);
  }

  void set_password(const std::string& password) { std::ofstream{folder / "password"} << password; }

  [[nodiscard]] std::string address(const std::string& login = "", const std::string& path = "/video") const {
    return scheme + "://" + login + "127.0.0.1:" + outer.number() + path;
  }

  Child& launch(Words words, const Words& variables = {}) {
    words.insert(words.begin(), RPCA_COMMAND);
    return rpca.emplace(words, folder / "rpca", variables);
  }

  void expect_entry(Words words, const Words& variables = {}) {
    words.insert(words.end(), {"--end", "0.1"});
    EXPECT_EQ(launch(words, variables).exit_status(), 0) << rpca->err();
  }

  void expect_refusal(const Words& words, int status, const std::string& cause) {
    EXPECT_EQ(launch(words).exit_status(), status) << rpca->err();
    EXPECT_EQ(occurrences(rpca->err(), cause), 1) << rpca->err();
    EXPECT_EQ(occurrences(rpca->out() + rpca->err(), "s3cr"), 0) << rpca->err();
  }

  void check_logins(const std::string& codec) {
    start(codec, {"--digest", "MD5"});
    expect_entry({"watch", address("admin:s3cr@")});
    std::ofstream{folder / "yard.toml"} << "input = '" << address("admin@") << "'\npassword = 's3cr'\n";
    expect_entry({"watch", "--config", folder / "yard.toml"});
    expect_refusal({"watch", address("admin:s3cr2@")}, kLoginRefused, "refused the user name or the password");
    EXPECT_EQ(occurrences(gateway->out(), "failed login"), 1);

    // The password is changed while it runs, and the camera restarts.
    const int seconds = occurrences(camera->out(), "second");
    launch({"watch", address("admin:s3cr@")});
    wait_for(*camera, "second", seconds + 2);
    set_password("new");
    start(codec, {"--digest", "MD5"});
    EXPECT_EQ(rpca->exit_status(), kLoginRefused);
    EXPECT_EQ(occurrences(rpca->err(), "cannot read '" + address() + "': it refused"), 1) << rpca->err();
    EXPECT_EQ(occurrences(gateway->out(), "failed login"), 1);
  }

  void check_certificates(const std::string& codec) {
    const auto make_certificate = [&](const std::string& name) {
      Child openssl{{"openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=ipcam", "-keyout",
                     folder / "key", "-out", folder / name},
                    folder / "openssl"};
      ASSERT_EQ(openssl.exit_status(), 0);
    };
    make_certificate("other");
    make_certificate("certificate");
    start(codec, {"--tls", folder, "--digest", "MD5"});
    scheme += 's';
    const std::string place = address("admin:s3cr@");
    const std::string trusted = folder / "certificate";
    expect_refusal({"watch", place, "--certificate-name", "ipcam"}, 1, "not trusted");
    expect_refusal({"watch", place, "--certificate", folder / "other", "--certificate-name", "ipcam"}, 1,
                   "not trusted");
    const std::string by_name = scheme + "://admin:s3cr@localhost:" + outer.number() + "/video";
    expect_refusal({"watch", by_name, "--certificate-name", "ipcam"}, 1, "not trusted");
    expect_refusal({"watch", by_name, "--certificate", trusted}, 1, "for another name");
    expect_refusal({"watch", place, "--certificate", folder / "key"}, 1, "no certificate in PEM format");
    EXPECT_EQ(gateway->out(), "ready\n");
    expect_entry({"watch", place, "--certificate", trusted, "--certificate-name", "ipcam"});
  }

  /// Fails the test at a warning.
  static std::vector<io::VideoFrame> frames_of(io::ReadOptions options) {
    options.warn = [](const std::string& text) { ADD_FAILURE() << text; };
    const auto reader = io::open_reader(options);
    std::vector<io::VideoFrame> frames;
    while (auto frame = reader->next()) frames.push_back(*frame);
    return frames;
  }

  static int playable_frames(const std::filesystem::path& file) {
    int frames = 0;
    try {
      for (const auto reader = io::open_reader({.location = file}); reader->next();) ++frames;
    } catch (const std::runtime_error&) {
      return frames;
    }
    return frames;
  }

  static void expect_even_times(const std::vector<io::VideoFrame>& frames, double seconds) {
    EXPECT_NEAR(frames.size() * kFrameTime, seconds, 0.2 * seconds);
    int even = 0;
    for (std::size_t i = 1; i < frames.size(); ++i)
      even += std::abs(frames[i].time - frames[i - 1].time - kFrameTime) < 0.03 ? 1 : 0;
    EXPECT_GT(even, frames.size() / 2);
  }

  Port inner;
  Port outer;
  std::string scheme;
  std::optional<Child> camera;
  std::optional<Child> gateway;
  std::optional<Child> rpca;
};

TEST_F(Protocol, RtspTriesAWrongPasswordOnce) { check_logins("h264"); }
TEST_F(Protocol, HttpTriesAWrongPasswordOnce) { check_logins("http"); }
TEST_F(Protocol, HttpsTrustsOnlyTheRightCertificate) { check_certificates("http"); }

TEST_F(Protocol, RtspsTrustsOnlyTheRightCertificate) {
  check_certificates("h264");
  wait_for(*gateway, "TEARDOWN");
}

TEST_F(Protocol, ADigestThatFfmpegLacksIsNotCalledAWrongPassword) {
  for (const char* codec : {"h264", "http"}) {
    start(codec, {"--digest", "SHA-256"});
    expect_refusal({"watch", address("admin:s3cr@")}, kLoginRefused, "with SHA-256");
    EXPECT_EQ(occurrences(gateway->out(), "failed login"), 0);
  }
}

TEST_F(Protocol, ASessionOverTcpIsKeptAlive) {
  start("h264", {"--session", "4"});
  EXPECT_NEAR(frames_of({.location = address(), .end = 5}).size(), 100, 2);
  EXPECT_EQ(occurrences(gateway->out(), "expired"), 0);
}

TEST_F(Protocol, NoMistakeInACommandLineShowsThePassword) {
  for (const char* misspelt : {"admin:s3cr@127.0.0.1/s", "rtsp:/admin:s3cr@127.0.0.1", "admin:s3cr@rtsp://127.0.0.1",
                               "127.0.0.1/v?pwd=s3cr"}) {
    expect_refusal({"watch", misspelt}, 1, "cannot read");
  }
  expect_refusal({"watch", "a.mp4", "--password=s3cr"}, 2, "no flag --password");
  expect_refusal({"watch", "--password", "s3cr", "a.mp4"}, 2, "no flag --password");
  expect_refusal({"watch", "a.mp4", "-ps3cr"}, 2, "no flag -p");
  expect_refusal({"plate", "a.mp4", "a.png", "s3cr"}, 2, "too many arguments");
  expect_refusal({"admin:s3cr"}, 2, "no command");
  expect_refusal({"watch", "rtsp://admin@127.0.0.1:" + outer.number(), "--password-file", "s3cr"}, 1, "password file");
}

TEST_F(Protocol, APasswordNeverGoesToAProxy) {
  start("http", {}, {"password=s3cr"});
  const Words proxy{"http_proxy=" + address("", ""), "no_proxy=127.0.0.0/8", "NO_PROXY=127.0.0.1"};
  expect_entry({"watch", "http://admin:s3cr@127.0.0.1:" + inner.number() + "/video?mail=a@127.0.0.1"}, proxy);
  EXPECT_EQ(launch({"watch", "http://127.0.0.1:" + inner.number() + "/video?pwd=s3cr"}, proxy).exit_status(),
            kLoginRefused);
  EXPECT_EQ(gateway->out(), "ready\n");

  // An address without secrets does use it.
  launch({"watch", "http://127.0.0.1:" + inner.number() + "/video"}, proxy);
  wait_for(*gateway, "GET http://");
}

TEST_F(Protocol, MjpegInBurstsKeepsItsPaceAndRaisesEvents) {
  start("http", {"--bursts", "1.2"});
  expect_even_times(frames_of({.location = address(), .end = 3.5}), 3.5);
  const int seconds = occurrences(camera->out(), "second");
  launch({"watch", address()});
  wait_for(*camera, "second", seconds + 4);
  camera->signal(SIGUSR1);
  wait_for(*rpca, "motion-start");
}

TEST_F(Protocol, MjpegThatPilesUpInAStallLosesNoFrame) {
  start("http", {"--stall", "5"});
  expect_even_times(frames_of({.location = address(), .end = 6}), 6);
}

TEST_F(Protocol, TheBoundaryMayFollowThePicture) {
  start("http", {}, {"esp32"});
  EXPECT_EQ(frames_of({.location = address(), .end = 0.5}).at(1).format().width, 160);
}

TEST_F(Protocol, ASnapshotAddressIsPolled) {
  start("http", {"--digest", "MD5"});
  const auto frames = frames_of({.location = address("admin:s3cr@", "/snapshot"), .end = 2, .frame_rate = 4});
  EXPECT_GE(frames.size(), 3);
  EXPECT_LE(frames.size(), 12);
}

TEST_F(Protocol, SplitKeepsWhatItHasOfACameraWhenTheDiskIsFull) {
  start("http");
  for (const auto& [name, bytes] : {std::pair{"a.mkv", 100'000U}, {"a.mp4", 8'000U}}) {
    launch({"split", address(), "--preview", folder / name});
    // Filling a real disk would take a mount, and so root.
    const rlimit room{bytes, bytes};
    ASSERT_EQ(prlimit(rpca->pid(), RLIMIT_FSIZE, &room, nullptr), 0);
    EXPECT_EQ(rpca->exit_status(), 1);
    EXPECT_EQ(rpca->err(), "rpca: cannot write '" + (folder / name).string() + "': File too large\n");
    EXPECT_GT(playable_frames(folder / name), 3) << name;
  }
}

TEST_F(Protocol, AKillLeavesFilesOfACameraThatPlay) {
  start("http");
  launch({"split", address(), "--background", folder / "a.mp4", "--foreground", folder / "a.webm", "--mask",
          folder / "a.mkv", "--residual", folder / "a.mov"});
  const auto all_play = [&] {
    return std::ranges::all_of(Words{"mp4", "webm", "mkv", "mov"}, [&](const std::string& kind) {
      return playable_frames(folder / ("a.partial." + kind)) >= 20;
    });
  };
  ASSERT_TRUE(eventually(all_play));
  rpca->signal(SIGKILL);
  ASSERT_EQ(rpca->exit_status(), 128 + SIGKILL);
  EXPECT_TRUE(all_play());
}

TEST_F(Protocol, AGapInRtpMarksH265UntilTheNextKeyFrame) {
  start("h265", {"--lose", "40"});
  std::string marks;
  for (const auto& frame : frames_of({.location = address(), .end = 3})) marks += frame.damaged ? 'x' : '.';
  ASSERT_NE(marks.find('x'), std::string::npos);
  EXPECT_LE(marks.rfind('x') - marks.find('x'), 11) << marks;
  EXPECT_TRUE(marks.starts_with("...") && marks.ends_with("...")) << marks;
}

TEST_F(Protocol, PacketsOfVideoAndSoundHaveTheirTimes) {
  start("reordered");
  std::vector<io::Packet> video;
  std::vector<io::Packet> sound;
  const auto keep = [&](const io::Packet& packet) { (packet.is_sound() ? sound : video).push_back(packet); };
  const auto frames = frames_of({.location = address(), .end = 2, .sound_packets = true, .on_packet = keep});
  ASSERT_FALSE(std::ranges::is_sorted(video, {}, &io::Packet::time));
  for (std::size_t i = 1; i < video.size(); ++i) {
    EXPECT_LE(video[i].decode_time, video[i].time);
    EXPECT_GT(video[i].decode_time, video[i - 1].decode_time);
  }
  std::ranges::sort(video, {}, &io::Packet::time);
  for (std::size_t i = 0; i < frames.size(); ++i) EXPECT_NEAR(video.at(i).time, frames[i].time, 0.002);
  ASSERT_FALSE(sound.empty());
  EXPECT_EQ(sound.back().codec->codec_id, AV_CODEC_ID_PCM_ALAW);
  EXPECT_NEAR(sound.back().time, 2, 1);
}

TEST_F(Protocol, ASecondStreamGivesThePacketsAndTheFirstStandsInForIt) {
  start("h264");
  const Port port;
  const Words large{RPCA_TEST_CAMERA, "reordered", port.number(), "320", "192"};
  std::optional<Child> main_stream{std::in_place, large, folder / "main"};
  wait_for(*main_stream);
  std::vector<io::Packet> video;
  std::string warnings;
  const auto reader = io::open_reader({.location = address(),
                                       .record_location = "rtsp://127.0.0.1:" + port.number() + "/video",
                                       .warn = [&](const std::string& text) { warnings += text; },
                                       .on_packet = [&](const io::Packet& packet) { video.push_back(packet); },
                                       .on_lost = [](const std::string& cause) { ADD_FAILURE() << cause; }});
  const auto expect_packets_of = [&](int width) {
    double time = 0;
    ASSERT_TRUE(eventually([&] {
      const io::VideoFrame frame = reader->next().value();
      EXPECT_EQ(frame.format().width, 160);
      time = frame.time;
      return video.size() > 10 && video.end()[-10].codec->width == width;
    }));
    EXPECT_NEAR(video.back().time, time, 1);
  };
  expect_packets_of(320);
  main_stream.reset();
  expect_packets_of(160);
  main_stream.emplace(large, folder / "main");
  expect_packets_of(320);
  EXPECT_GE(occurrences(warnings, "lost 'rtsp://127.0.0.1:" + port.number()), 1);
  for (std::size_t i = 1; i < video.size(); ++i) {
    EXPECT_TRUE(video[i].codec == video[i - 1].codec ? video[i].decode_time > video[i - 1].decode_time
                                                     : video[i].is_key());
  }
}

}  // namespace
}  // namespace rpca::test
