// The command against real servers on 127.0.0.1. These tests run in real time.

#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <thread>

#include "io/read/reader.hpp"
#include "live.hpp"

namespace rpca::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

TEST_F(Live, AnIntruderGivesOneEventAndOneRecording) {
  start_camera("h264");
  watch();
  warm_up();
  EXPECT_TRUE(recordings().empty());
  const std::time_t before = std::time(nullptr);
  intrude_now();
  expect_one_whole_recording("video/x-h264");
  EXPECT_EQ(rpca->err(), "");

  const std::vector<Json> events = events_in(rpca->out(), "motion-");
  ASSERT_EQ(events.size(), 2);
  const Json& box = events[0].at("boxes").at(0);
  EXPECT_NEAR(box.at("y").get<int>(), 48, 4);
  EXPECT_NEAR(box.at("height").get<int>(), 36, 6);
  EXPECT_NEAR(events[1].at("time").get<double>() - events[0].at("time").get<double>(), 1.2, 0.5);
  EXPECT_EQ(events[1].at("recording"), recordings().at(0).filename().string());
  std::tm parts{};
  ASSERT_NE(strptime(events[0].at("wall-clock").get<std::string>().c_str(), "%FT%T", &parts), nullptr);
  EXPECT_GE(timegm(&parts), before - 2);
  EXPECT_LE(timegm(&parts), std::time(nullptr));
}

TEST_F(Live, RecordsMjpegOverHttp) {
  start_camera("http");
  watch();
  intrude();
  expect_one_whole_recording("image/jpeg");
}

TEST_F(Live, RecordsH265) {
  start_camera("h265");
  watch();
  intrude();
  expect_one_whole_recording("video/x-h265");
}

TEST_F(Live, FramesThatComeOutOfOrderKeepTheirTimesInARecording) {
  start_camera("reordered");
  watch();
  intrude();
  expect_one_whole_recording("video/x-h264");
  const auto clip = io::open_reader({.location = recordings().at(0)});
  for (int i = 0; i < 30; ++i) EXPECT_NEAR(clip->next().value().time, i * 0.05, 0.003);
}

TEST_F(Live, NewParameterSetsDoNotCutARecording) {
  start_camera("h264", {"fickle"});
  watch();
  intrude();
  expect_one_whole_recording("video/x-h264");
}

TEST_F(Live, ASlowReaderSkipsFramesAndStillGetsEveryPacket) {
  start_camera("h264");
  std::vector<double> times;
  std::string warning;
  const auto reader = io::open_reader({.location = address(),
                                       .warn = [&](const std::string& text) { warning = text; },
                                       .on_packet = [&](const io::Packet& packet) { times.push_back(packet.time); }});
  ASSERT_TRUE(eventually([&] { return occurrences(camera->out(), "second") >= 5; }));
  double last = 0;
  ASSERT_TRUE(eventually([&] {
    const double earlier = std::exchange(last, reader->next().value().time);
    return last - earlier > 0.09;
  }));
  EXPECT_EQ(occurrences(warning, "faster than they can be examined"), 1);
  ASSERT_GT(times.size(), 20);
  EXPECT_NEAR(times.back(), last, 0.01);
  EXPECT_EQ(std::ranges::adjacent_find(times, [](double a, double b) { return b - a > 0.09; }), times.end());
}

TEST_F(Live, FallsBackOnUdpAndBearsLostPackets) {
  start_camera("h264", {"udp-only", "lossy"});
  watch();
  ASSERT_TRUE(eventually([&] { return occurrences(camera->out(), "second") >= 4; }));
  intrude_now();
  ASSERT_TRUE(says("motion-end"));
  stop();
  EXPECT_GT(occurrences(camera->out(), "lost a packet"), 3);
  EXPECT_EQ(outline(), "motion-start motion-end ");
  EXPECT_GT(play(recordings().at(0)).intruder_enters, 0);
}

TEST_F(Live, AServerThatDiesEndsTheEventAndComesBackToTheSameModel) {
  start_camera("h264");
  watch({"--save-model", folder / "model"});
  intrude();
  camera.reset();
  ASSERT_TRUE(says("motion-end"));
  ASSERT_TRUE(says("no connection could be made"));
  EXPECT_TRUE(is_complete(recordings().at(0)));

  // The intruder is there from the first frame on, so only the old model can tell.
  start_camera("h264");
  intrude_now();
  stop(SIGINT);
  EXPECT_EQ(outline(), "motion-start motion-end motion-start motion-end ");
  const std::vector<Json> events = events_in(rpca->out(), "motion-");
  EXPECT_GT(events.at(2).at("time").get<double>(), events.at(1).at("time").get<double>() + 0.5);
  ASSERT_EQ(recordings().size(), 2);
  EXPECT_TRUE(is_complete(recordings()[1]));
  EXPECT_EQ(occurrences(rpca->err(), "is back"), 1);
  EXPECT_TRUE(fs::exists(folder / "model"));
}

TEST_F(Live, AServerThatStallsComesBackAtAnotherSize) {
  start_camera("h264");
  watch({"--timeout", "3"});
  warm_up();
  camera->signal(SIGSTOP);
  ASSERT_TRUE(says("sent no video for 3 s"));
  start_camera("h264", {}, 240);
  ASSERT_TRUE(says("is back"));
  intrude();
  stop();
  EXPECT_EQ(outline(), "motion-start motion-end ");
  EXPECT_EQ(play(recordings().at(0)).width, 240);
}

TEST_F(Live, AnHttpServerMayStallAndDieToo) {
  start_camera("http", {"misspelt"});
  watch({"--timeout", "2"});
  warm_up();
  camera->signal(SIGSTOP);
  ASSERT_TRUE(says("sent no video for 2 s"));
  camera->signal(SIGCONT);
  ASSERT_TRUE(says("is back"));
  camera.reset();
  ASSERT_TRUE(says("lost '", 2));
  stop();
  EXPECT_EQ(outline(), "");
  EXPECT_TRUE(recordings().empty());
}

TEST_F(Live, RtspPasswordsAreAskedForAndNeverShown) { check_passwords("h264"); }
TEST_F(Live, HttpPasswordsAreAskedForAndNeverShown) { check_passwords("http"); }

TEST_F(Live, AWrongAddressIsAClearErrorAtTheStart) {
  expect_refusal({"watch", address("admin:s3cr@")}, "no connection could be made");
  expect_refusal({"split", address("admin:s3cr@"), "--mask", folder / "mask.mkv"}, "no connection could be made");
  scheme = "http://";
  expect_refusal({"watch", address("admin:s3cr@")}, "no connection could be made");
  expect_refusal({"watch", "v4l2://" + (folder / "video0").string()}, "No such file");

  start_camera("http");
  expect_refusal({"watch", address("", "/")}, "it is a web page");
  camera->signal(SIGSTOP);
  expect_refusal({"watch", address(), "--timeout", "0.5"}, "sent no video");
}

TEST_F(Live, AKillLeavesARecordingThatPlaysAndALogThatGoesOn) {
  start_camera("h264");
  const fs::path log = folder / "events.jsonl";
  const fs::path model = folder / "model";
  const Words options{"--events", log, "--load-model", model, "--save-model", model, "--save-interval", "1"};
  watch(options);
  warm_up();
  camera->signal(SIGUSR1);
  ASSERT_TRUE(eventually([&] { return !contents(log).empty() && fs::exists(model); }));
  std::this_thread::sleep_for(500ms);
  rpca->signal(SIGKILL);
  ASSERT_EQ(rpca->exit_status(), 128 + SIGKILL);
  EXPECT_FALSE(is_complete(recordings().at(0)));
  const Playback clip = play(recordings()[0]);
  EXPECT_GT(clip.intruder_enters, 0.9);
  EXPECT_GT(clip.intruder_leaves, clip.intruder_enters + 0.2);

  // With the saved model there is no warm-up to wait for.
  const std::string earlier = contents(recordings()[0]);
  camera->signal(SIGUSR1);
  watch(options);
  ASSERT_TRUE(eventually([&] { return occurrences(contents(log), "motion-start") == 2; }));
  stop();
  EXPECT_EQ(events_in(contents(log)).back().at("event"), "motion-end");
  EXPECT_EQ(recordings().size(), 2);
  EXPECT_EQ(contents(recordings()[0]), earlier);
}

TEST_F(Live, AFullDiskIsAClearErrorAndEarlierRecordingsStayWhole) {
  start_camera("jpeg");
  watch();
  intrude();
  ASSERT_TRUE(eventually([&] { return is_complete(recordings().at(0)); }));
  const std::string earlier = contents(recordings()[0]);

  // Filling a real disk would take a mount, and so root.
  const rlimit room{earlier.size() / 4, earlier.size() / 4};
  ASSERT_EQ(prlimit(rpca->pid(), RLIMIT_FSIZE, &room, nullptr), 0);
  intrude_now();
  EXPECT_EQ(rpca->exit_status(), 1);
  ASSERT_EQ(recordings().size(), 2);
  EXPECT_EQ(rpca->err(), "rpca: cannot write '" + recordings()[1].string() + "': File too large\n");
  EXPECT_EQ(outline(), "motion-start motion-end motion-start motion-end ");
  EXPECT_EQ(contents(recordings()[0]), earlier);
  EXPECT_GT(play(recordings()[1]).frames, 3);
}

TEST_F(Live, SplitTakesACameraAndWritesEvents) {
  start_camera("vp8");
  run({"split", address(), "--mask", folder / "mask.mkv", "--events", "-"});
  intrude();
  stop(SIGINT);
  EXPECT_EQ(outline(), "motion-start motion-end ");
  EXPECT_GT(play(folder / "mask.mkv").intruder_enters, 1);
}

TEST_F(Live, SplitEndsAnEventWhenTheCameraIsLost) {
  start_camera("http");
  run({"split", address(), "--events", "-", "--quiet-time", "600"});
  intrude();
  camera.reset();
  ASSERT_TRUE(says("motion-end"));
  stop();
  EXPECT_EQ(outline(), "motion-start motion-end ");
}

TEST_F(Live, SplitKeepsACamerasOtherOutputsWhenOneFails) {
  start_camera("http");
  run({"split", address(), "--background", folder / "large.mkv", "--mask", folder / "small.mkv"});
  const rlimit room{100'000, 100'000};
  ASSERT_EQ(prlimit(rpca->pid(), RLIMIT_FSIZE, &room, nullptr), 0);
  EXPECT_EQ(rpca->exit_status(), 1);
  EXPECT_EQ(occurrences(rpca->err(), "large.mkv"), 1) << rpca->err();
  EXPECT_GT(play(folder / "small.mkv").frames, 3);
}

TEST_F(Live, TheRecipeStreamsTheBackgroundOnWithoutTheIntruder) {
  start_camera("h264");
  const Port served;
  const std::string path = "PATH=" + fs::path{RPCA_COMMAND}.parent_path().string() + ":" + std::getenv("PATH");
  rpca.emplace(Words{"env", path, fs::path{RPCA_RECIPES} / "stream-background.sh", address(), served.number()},
               folder / "rpca");
  warm_up();

  const fs::path seen = folder / "seen.grey";
  Child viewer{{"gst-launch-1.0", "tcpclientsrc", "host=127.0.0.1", "port=" + served.number(), "!", "multipartdemux",
                "!", "jpegdec", "!", "videoconvert", "!", "video/x-raw,format=GRAY8", "!", "identity", "eos-after=41",
                "!", "filesink", "location=" + seen.string()},
               folder / "viewer"};
  ASSERT_TRUE(eventually([&] { return fs::exists(seen) && fs::file_size(seen) > 0; })) << viewer.err();
  camera->signal(SIGUSR1);
  ASSERT_EQ(viewer.exit_status(), 0) << viewer.err();
  const std::string pixels = contents(seen);
  ASSERT_EQ(pixels.size(), 40 * 160 * 96);
  const auto [darkest, brightest] = std::ranges::minmax(std::vector<std::uint8_t>(pixels.begin(), pixels.end()));
  EXPECT_GT(brightest - darkest, 50);
  EXPECT_LT(brightest, 190);
}

}  // namespace
}  // namespace rpca::test
