// `rpca watch --quick`, beside the same command without it.

#include <fmt/core.h>

#include "watch_file.hpp"

namespace rpca::test {
namespace {

class Quick : public WatchFile {
 protected:
  /// The kind, time and file of each event, and then the number, time and id of each row of the tracks.
  std::string story(Words options) {
    options.insert(options.end(), {"--tracks", folder / "tracks.csv", "--overwrite"});
    EXPECT_EQ(watch(options), 0) << err;
    std::string text;
    for (const Json& event : events_in(out)) {
      text += fmt::format("{} {} {}\n", event.at("event").dump(), event.at("time").dump(), event.value("file", ""));
    }
    return text + shell("cut -d, -f1-3 tracks.csv");
  }

  void expect_same_story(int visits, Words options = {}) {
    const std::string whole = story(options);
    EXPECT_EQ(occurrences(whole, "motion-end"), visits) << whole;
    options.emplace_back("--quick");
    EXPECT_EQ(story(options), whole);
  }
};

TEST_F(Quick, GivesTheSameEventsAndTracksFromAnyKindOfFile) {
  make_video(24, {8, 18});
  for (const auto& [name, options] : {std::pair{"b-frames.mp4", "-g 15 -sc_threshold 0 -x264-params b-adapt=0"},
                                      {"open.ts", "-c:v libx264 -x264-params open-gop=1:b-adapt=0:scenecut=0"},
                                      {"mpeg2.ts", "-c:v mpeg2video -bf 2 -q 2"},
                                      {"bare.h264", "-bf 0"},
                                      {"intra.avi", "-c:v mjpeg -strict -1 -q 2"},
                                      {"vp9.webm", "-deadline realtime"}}) {
    SCOPED_TRACE(name);
    compress(name, std::string{"-an "} + options);
    expect_same_story(2);
    EXPECT_EQ(err, "");
  }
}

TEST_F(Quick, MissesOnlyWhatComesAndGoesBetweenTwoKeyFrames) {
  make_video(30, {11, 19, 27});
  compress("yard.mp4", "-an -g 50 -sc_threshold 0");
  // So small a clip waits in memory for the first learning, which then sees every frame.
  ASSERT_EQ(watch({"--quick", "--history", "4"}), 0) << err;
  const std::vector<Json> starts = events_in(out, "motion-start");
  ASSERT_EQ(starts.size(), 2) << out;
  EXPECT_EQ(starts[0].at("time"), 19);
  EXPECT_EQ(starts[1].at("time"), 27) << "what follows the last key frame is decoded";

  const std::string events = out;
  ASSERT_EQ(watch({"--quick", "--history", "4", "--threads", "1"}), 0) << err;
  EXPECT_EQ(out, events);
}

TEST_F(Quick, GetsUsedToAClockInThePicture) {
  make_video(48, {0, 33, 39});
  // Too large to wait in memory, so the first learning has key frames alone.
  compress("yard.mp4",
           "-an -g 40 -sc_threshold 0 -preset superfast "
           "-vf \"scale=384:256,drawbox=20:8:14:14:white:fill:enable='lt(mod(t,12),4)'\"");
  ASSERT_EQ(watch({"--quick"}), 0) << err;
  const std::vector<Json> starts = events_in(out, "motion-start");
  ASSERT_EQ(starts.size(), 2) << out;
  EXPECT_EQ(starts[0].at("time"), 0);
  EXPECT_EQ(starts[1].at("time"), 39) << "the clock changes at 36 s, which is no reason to decode from 32 s on";
}

TEST_F(Quick, RecordsTheSameClipsWithTheirSound) {
  make_video(30, {11, 23});
  compress("yard.mp4", "-g 20 -sc_threshold 0");
  const auto packets_of_clips = [&](const std::string& name, Words options) {
    options.insert(options.end(), {"--record", folder / name, "--after", "5"});
    EXPECT_EQ(watch(options), 0) << err;
    // Sound may end a few packets sooner or later.
    return shell("cd " + name + "; ls *.jpg; for clip in *.mp4; do" +
                 " ffmpeg -v error -i $clip -t 9 -c copy -f framecrc - | sort; done");
  };
  const std::string whole = packets_of_clips("whole", {});
  EXPECT_EQ(occurrences(whole, "audio"), 2) << whole;
  EXPECT_EQ(packets_of_clips("quick", {"--quick"}), whole);
}

TEST_F(Quick, TakesAFolderAsOneTimeline) {
  make_video(24, {9, 17});
  shell("mkdir parts");
  compress("parts/%d.ts", "-an -c:v libx264 -sc_threshold 0 -f segment -segment_time 5");
  video = folder / "parts";
  expect_same_story(2);
}

TEST_F(Quick, KeepsToStartEndAndAGivenRate) {
  make_video(24, {3, 12, 19});
  compress("yard.mkv", "-an -sc_threshold 0");
  expect_same_story(2, {"--start", "6", "--end", "20.5"});
  expect_same_story(3, {"--frame-rate", "8"});
}

TEST_F(Quick, DecodesEverythingWhereKeyFramesAreFarApartOrNotWhole) {
  make_video(24, {3, 14});
  for (const char* options :
       {"-g 1000 -sc_threshold 0 -force_key_frames 0,2,4,6", "-x264-params intra-refresh=1:scenecut=0"}) {
    SCOPED_TRACE(options);
    compress("yard.mp4", std::string{"-an "} + options);
    expect_same_story(2);
    EXPECT_EQ(occurrences(err, "has key frames more than 12 s apart, so all of its frames are decoded"), 1) << err;
  }
}

TEST_F(Quick, ReportsACutFileAfterItsEvents) {
  make_video(16, {8});
  compress("yard.mkv", "-an -qp 0 -sc_threshold 0");
  std::filesystem::resize_file(video, std::filesystem::file_size(video) * 9 / 10);
  EXPECT_EQ(watch({"--quick"}), 1);
  EXPECT_EQ(occurrences(err, "is not whole"), 1) << err;
  EXPECT_EQ(events_in(out, "motion-end").size(), 1) << out;
}

TEST_F(Quick, IsRefusedForACamera) {
  const Port port;
  video = "rtsp://127.0.0.1:" + port.number() + "/stream";
  EXPECT_EQ(watch({"--quick"}), 1);
  EXPECT_EQ(occurrences(err, "it is a camera, and --quick is for recordings"), 1) << err;
}

}  // namespace
}  // namespace rpca::test
