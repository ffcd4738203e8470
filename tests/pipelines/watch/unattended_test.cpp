// A camera that is watched for months: whatever around it stalls, dies or is moved away. These tests run in real time.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "broker.hpp"
#include "commands/common/private_file.hpp"
#include "live.hpp"

namespace rpca::test {
namespace {

namespace fs = std::filesystem;

/// A pipe that is full, and whose reader takes nothing.
cli::Descriptor clogged_pipe(const fs::path& name) {
  EXPECT_EQ(mkfifo(name.c_str(), 0600), 0);
  cli::Descriptor ends{open(name.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC)};
  while (write(ends.get(), "\n\n\n\n\n\n\n\n", 8) > 0) {
  }
  return ends;
}

TEST_F(Live, AReaderThatTakesNoEventsStopsNeitherTheRecordingNorASignal) {
  start_camera("h264");
  const cli::Descriptor pipe = clogged_pipe(folder / "pipe");
  const std::string line =
      R"(exec "$0" watch "$1" --record "$2" --on-event "exit 1" --quiet-time 0.5 --after 0.5 >"$3" 2>&1)";
  rpca.emplace(Words{"sh", "-c", line, RPCA_COMMAND, address(), clips, folder / "pipe"}, folder / "rpca");
  warm_up();
  for (const std::size_t count : {1, 2}) {
    camera->signal(SIGUSR1);
    ASSERT_TRUE(eventually([&] { return recordings().size() == count && is_complete(recordings().back()); }));
  }
  stop();
}

TEST_F(Live, AReaderThatIsLateOrLeavesCostsNoRecording) {
  start_camera("h264");
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  watch({"--events", folder / "pipe"});
  warm_up();
  camera->signal(SIGUSR1);
  Child reader{{"head", "-n", "1", folder / "pipe"}, folder / "head"};
  ASSERT_EQ(reader.exit_status(), 0);
  EXPECT_EQ(events_in(reader.out(), "motion-start").size(), 1);
  ASSERT_TRUE(eventually([&] { return is_complete(recordings().at(0)); }));
  camera->signal(SIGUSR1);
  ASSERT_TRUE(eventually([&] { return recordings().size() == 2; }));
  stop();
  EXPECT_EQ(rpca->err(), "rpca: warning: nobody reads the events any longer; all else goes on\n");
}

TEST_F(Live, ARotatedLogLosesNothing) {
  start_camera("h264");
  const fs::path log = folder / "events.jsonl";
  watch({"--events", log, "--on-event", "cat >> " + (folder / "all").string()});
  warm_up();
  camera->signal(SIGUSR1);
  ASSERT_TRUE(eventually([&] { return !contents(log).empty(); }));
  fs::rename(log, folder / "events.1");
  camera.reset();
  ASSERT_TRUE(eventually([&] { return occurrences(contents(log), "camera-lost") == 1; }));
  stop();
  EXPECT_EQ(contents(folder / "events.1") + contents(log), contents(folder / "all"));
  EXPECT_EQ(fs::status(log).permissions() & fs::perms::others_all, fs::perms::none);
}

TEST_F(Live, AHookAndABrokerThatHangHoldUpNothing) {
  TestBroker broker{folder};
  broker.start();
  start_camera("h264");
  watch({"--mqtt", broker.address(), "--on-event", "echo $$ > " + (folder / "pid").string() + "; exec sleep 600"});
  ASSERT_TRUE(broker.says("rpca/", "online", 2));
  broker.server->signal(SIGSTOP);
  intrude();
  ASSERT_TRUE(eventually([&] { return is_complete(recordings().at(0)); }));
  intrude_now();
  stop();
  EXPECT_EQ(outline(), "motion-start motion-end motion-start motion-end ");
  EXPECT_EQ(occurrences(rpca->err(), "did not take the last events"), 2) << rpca->err();
  EXPECT_EQ(occurrences(rpca->err(), "\n"), 2) << rpca->err();
  EXPECT_NE(kill(std::stoi(contents(folder / "pid")), 0), 0);
}

TEST_F(Live, KillingBrokerCameraAndCommandInTurnLosesNoClipAndNoEvent) {
  TestBroker broker{folder};
  broker.start();
  start_camera("h264");
  watch({"--mqtt", broker.address(), "--name", "yard"});
  ASSERT_TRUE(broker.says("rpca/yard/availability", "online"));
  broker.kill();
  intrude();
  ASSERT_TRUE(eventually([&] { return is_complete(recordings().at(0)); }));
  const std::string first = contents(recordings()[0]);
  // The subscriber must be there before the command comes back.
  rpca->signal(SIGSTOP);
  broker.start();
  rpca->signal(SIGCONT);
  ASSERT_TRUE(broker.says("rpca/yard/event", "motion-end"));
  EXPECT_EQ(events_in(broker.said("rpca/yard/event"), "motion-start").size(), 1);
  EXPECT_EQ(broker.heard("homeassistant/").size(), 4);
  EXPECT_EQ(broker.heard("rpca/yard/snapshot").size(), 2);

  intrude_now();
  camera.reset();
  ASSERT_TRUE(broker.says("rpca/yard/camera", "online\noffline\n"));
  EXPECT_TRUE(broker.said("rpca/yard/motion").ends_with("ON\nOFF\n"));
  start_camera("h264");
  ASSERT_TRUE(broker.says("rpca/yard/camera", "offline\nonline\n"));
  const std::vector<Json> outage = events_in(broker.said("rpca/yard/event"), "camera-");
  ASSERT_EQ(outage.size(), 2);
  EXPECT_EQ(outage[0].at("name"), "yard");
  EXPECT_FALSE(outage[0].at("cause").get<std::string>().empty());
  EXPECT_GT(outage[1].at("wall-clock"), outage[0].at("wall-clock"));

  intrude();
  ASSERT_TRUE(eventually([&] { return fs::file_size(recordings().at(2)) > 0; }));
  rpca->signal(SIGKILL);
  ASSERT_TRUE(broker.says("rpca/yard/availability", "online\noffline\n"));
  EXPECT_EQ(contents(recordings()[0]), first);
  EXPECT_TRUE(is_complete(recordings()[1]));
  EXPECT_GT(play(recordings()[1]).intruder_enters, 0);
  const std::string sheet = contents(clips / "index-data/events.yard.1.js");
  EXPECT_GE(Json::parse(sheet.substr(sheet.find('['), sheet.rfind(')') - sheet.find('['))).size(), 2);
}

TEST_F(Live, TheMainStreamIsRecordedWithItsSoundWhileTheSubstreamIsExamined) {
  const Port other;
  Child main_stream{{RPCA_TEST_CAMERA, "reordered", other.number(), "320", "192"}, folder / "main"};
  ASSERT_TRUE(eventually([&] { return main_stream.out().starts_with("ready"); }));
  start_camera("h264");
  watch({"--record-from", "rtsp://127.0.0.1:" + other.number() + "/video"});
  ASSERT_TRUE(eventually([&] { return occurrences(main_stream.out(), "second") >= 4; }));
  warm_up();
  main_stream.signal(SIGUSR1);
  intrude_now();
  expect_one_whole_recording("video/x-h264");
  EXPECT_EQ(play(recordings().at(0)).width, 320);
  EXPECT_EQ(occurrences(contents(recordings()[0]), "mp4a"), 1);
}

}  // namespace
}  // namespace rpca::test
