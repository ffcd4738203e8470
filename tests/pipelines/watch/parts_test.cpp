#include <fstream>

#include "commands/common/event_log.hpp"
#include "commands/watch/record/recorder.hpp"
#include "io/frames/convert.hpp"
#include "io/read/address.hpp"
#include "rig.hpp"

namespace rpca::test {
namespace {

/// What FFmpeg gets, and what messages show. Nothing connects to these.
std::string parts(std::string_view text, const std::string& password_file = "") {
  const io::Address address = io::parse_address(text, password_file);
  return address.url + " | " + address.name;
}

using WatchParts = WithFolder;

class StoppedCamera final : public io::Reader {
 public:
  std::optional<io::VideoFrame> next() override { return {}; }
  void skip_to(double /*time*/) override {}
  [[nodiscard]] io::Place place_of(double time) const override { return {.time_of_day = time}; }
  [[nodiscard]] const io::InputFacts& facts() const override { return facts_; }

 private:
  io::InputFacts facts_{.name = "camera", .live = true};
};

TEST_F(WatchParts, APasswordIsTakenOutOfAnAddressHoweverItIsWritten) {
  EXPECT_EQ(parts("RTSP://me:p%40ss@cam:554/a"), "rtsp://me:p%40ss@cam:554/a | rtsp://cam:554/a");
  EXPECT_EQ(parts("rtsp://me:12/3@4#?%@[::1]/a"), "rtsp://me:12%2F3%404%23%3F%25@[::1]/a | rtsp://[::1]/a");
  EXPECT_EQ(parts("rtsp://cam/user=me&password=x"), "rtsp://cam/user=me&password=x | rtsp://cam/user...");
  EXPECT_EQ(parts("http://cam/a@2x"), "http://cam/a@2x | http://cam/a@2x");
  EXPECT_THROW(parts("rtsp://me:x@/a"), std::runtime_error);
}

TEST_F(WatchParts, APasswordFileMayComeFromAnyEditor) {
  for (const char* text : {"a&b", "a&b\n",
                           "\xEF\xBB\xBF"
                           "a&b\r\nmore"}) {
    std::ofstream{folder / "secret"} << text;
    EXPECT_EQ(parts("http://cam/v?pwd={password}", folder / "secret"), "http://cam/v?pwd=a%26b | http://cam/v...");
  }
  std::ofstream{folder / "secret"} << "\n";
  for (const auto& bad : {folder / "secret", folder / "missing", folder}) {
    EXPECT_THROW(parts("rtsp://me@cam/", bad), std::runtime_error) << bad;
  }
}

TEST_F(WatchParts, OnlyACameraIsTakenForOne) {
  EXPECT_EQ(io::parse_address("/dev/video77", "").kind, io::Address::Kind::kDevice);
  for (const char* other : {"rtsp.mp4", "rtsp:a.mp4", "file:///a.mp4", "-", "/dev/stdin", "video0"}) {
    EXPECT_EQ(io::parse_address(other, "").kind, io::Address::Kind::kPath) << other;
  }
}

TEST_F(WatchParts, ALiveLogMendsATornLineAndLeavesOtherFilesAlone) {
  const std::string name = folder / "log";
  const auto add_event = [&] {
    cli::FileClaims claims{false};
    cli::EventLog{name, claims, StoppedCamera{}}.write(
        MotionEvent{.kind = MotionEvent::Kind::kSceneChange, .time = 61.25});
  };
  std::ofstream{name} << "{\"eve";
  add_event();
  EXPECT_EQ(contents(name),
            "{\"eve\n"
            R"({"event": "scene-change", "time": 61.250, "wall-clock": "1970-01-01T00:01:01.250Z"})"
            "\n");
  std::ofstream{name} << "a diary";
  EXPECT_THROW(add_event(), std::runtime_error);
  EXPECT_EQ(contents(name), "a diary");
}

std::string event_stem(double /*time*/) { return "event"; }

void feed(cli::Recorder& recorder, int width, int first_frame, int end_frame) {
  io::VideoFrame picture{io::FrameInfo{{&pixel_format("GRAY8"), width, 64, true}}};
  io::plane_of(picture.av()) = 100;
  picture.duration = 0.1;
  for (int frame = first_frame; frame < end_frame; ++frame) {
    picture.time = frame / 10.0;
    recorder.add(picture);
  }
}

TEST_F(WatchParts, ShortOfMemoryTheTimeBeforeAnEventHasFewerFramesAndTheSameLength) {
  cli::Recorder recorder{{.folder = clips, .before = 3, .memory = std::size_t{10} * 64 * 64}, 0, event_stem};
  feed(recorder, 64, 0, 100);
  recorder.begin(10);
  feed(recorder, 64, 100, 120);
  recorder.finish();
  const Playback clip = play(clips / "event.mp4");
  EXPECT_NEAR(clip.length, 5, 0.4);
  EXPECT_NEAR(clip.frames, 8 + 20, 2);
}

TEST_F(WatchParts, ANewSizeDuringAnEventGoesOnInASecondFile) {
  cli::Recorder recorder{{.folder = clips}, 0, event_stem};
  feed(recorder, 64, 0, 10);
  recorder.begin(0);
  feed(recorder, 96, 10, 25);
  recorder.finish();
  EXPECT_EQ(play(clips / "event.mp4").frames, 10);
  EXPECT_EQ(play(clips / "event-2.mp4").frames, 15);
}

TEST_F(WatchParts, AnEventWithoutFramesLeavesNoFile) {
  cli::Recorder recorder{{.folder = clips, .memory = 1}, 0, event_stem};
  feed(recorder, 64, 0, 1);
  recorder.begin(0);
  recorder.finish();
  EXPECT_TRUE(recordings().empty());
}

}  // namespace
}  // namespace rpca::test
