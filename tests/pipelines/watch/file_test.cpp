// `rpca watch` on files, where every time is exact.

#include <csignal>
#include <fstream>

#include "watch_file.hpp"

namespace rpca::test {
namespace {

namespace fs = std::filesystem;

TEST_F(WatchFile, EachEventGetsItsOwnFileWithTheSecondsAroundIt) {
  make_video(24, {8, 13});
  ASSERT_EQ(watch({"--record", clips}), 0) << err;
  EXPECT_EQ(events_in(out, "motion-").size(), 4) << out;
  EXPECT_EQ(occurrences(out, R"({"event": "motion-start", "time": 8.000, "area")"), 1) << out;
  EXPECT_EQ(occurrences(out, R"({"event": "motion-end", "time": 14.900, "duration": 1.900)"), 1) << out;
  ASSERT_EQ(recordings(), (std::vector{clips / "00h00m08s.mp4", clips / "00h00m13s.mp4"}));
  const Playback first = play(recordings()[0]);
  EXPECT_NEAR(first.intruder_enters, 3, 0.11);
  EXPECT_NEAR(first.length, 7.9, 0.21);
  EXPECT_NEAR(first.frames, 10 * first.length + 1, 0.1);
  EXPECT_NEAR(play(recordings()[1]).length, 7.9, 0.21);
}

TEST_F(WatchFile, NeverOverwritesARecordingOrALog) {
  make_video(8, {5});
  fs::create_directories(clips);
  std::ofstream{clips / "00h00m05s.mp4"} << "earlier";
  ASSERT_EQ(watch({"--record", clips, "--events", folder / "log"}), 0) << err;
  EXPECT_EQ(contents(clips / "00h00m05s.mp4"), "earlier");
  EXPECT_EQ(events_in(contents(folder / "log"), "motion-end").at(0).at("recording"), "00h00m05s-2.mp4");
  std::ofstream{clips / "00h00m05s-3.jpg"} << "earlier";
  ASSERT_EQ(watch({"--record", clips}), 0) << err;
  EXPECT_EQ(contents(clips / "00h00m05s-3.jpg"), "earlier");
  EXPECT_EQ(watch({"--events", folder / "log"}), 1);
  EXPECT_EQ(watch({"--events", video, "--overwrite"}), 1);
}

TEST_F(WatchFile, AnEventThatIsOpenAtTheEndIsClosed) {
  make_video(8, {7});
  ASSERT_EQ(watch({"--start", "2"}), 0) << err;
  EXPECT_EQ(occurrences(out, R"("motion-end", "time": 7.900)"), 1) << out;
}

TEST_F(WatchFile, TracksAreThoseThatSplitWrites) {
  make_video(8, {5});
  ASSERT_EQ(watch({"--tracks", folder / "tracks.csv"}), 0) << err;
  EXPECT_GT(occurrences(contents(folder / "tracks.csv"), "\n"), 15);
  EXPECT_EQ(shell(RPCA_COMMAND " split yard.y4m --tracks split.csv; cat split.csv"), contents(folder / "tracks.csv"));
}

TEST_F(WatchFile, NothingIsRecordedInZonesOrBelowTheLeastArea) {
  make_video(8, {5});
  std::ofstream{folder / "zones.pgm", std::ios::binary} << "P5 20 10 255\n"
                                                        << std::string(100, '\0') << std::string(100, '\xff');
  for (const auto& [flag, value] : {std::pair<std::string, std::string>{"--zones", "0,0.5,1,0.5"},
                                    {"--zones-picture", folder / "zones.pgm"},
                                    {"--min-area", "0.2"}}) {
    EXPECT_EQ(watch({"--record", clips, flag, value}), 0) << err;
    EXPECT_EQ(out, "") << flag;
    EXPECT_TRUE(recordings().empty());
  }
}

TEST_F(WatchFile, AModelOrAPictureOfTheEmptySceneShowsWhoIsThereFromTheStart) {
  make_video(3, {});
  ASSERT_EQ(watch({"--save-model", folder / "model"}), 0) << err;
  const std::string empty = contents(video);
  std::ofstream{folder / "empty.pgm", std::ios::binary} << "P5 97 65 255\n" << empty.substr(empty.size() - (97 * 65));
  make_video(1, {0});
  for (const auto& [flag, file] : {std::pair{"--load-model", "model"}, {"--empty-scene", "empty.pgm"}}) {
    EXPECT_EQ(watch({flag, folder / file}), 0) << err;
    EXPECT_LE(events_in(out, "motion-start").at(0).at("time"), 0.1) << flag << out;
  }
}

TEST_F(WatchFile, ASignalEndsTheWaitForAReader) {
  make_video(8, {5});
  shell("mkfifo pipe");
  Child rpca{{RPCA_COMMAND, "watch", video, "--events", folder / "pipe", "--record", clips}, folder / "rpca"};
  ASSERT_TRUE(eventually([&] { return !recordings().empty() && is_complete(recordings()[0]); }));
  rpca.signal(SIGTERM);
  EXPECT_EQ(rpca.exit_status(), 128 + SIGTERM);
  EXPECT_EQ(occurrences(rpca.err(), "did not take the last events"), 1) << rpca.err();
}

TEST_F(WatchFile, WhatCannotBeWrittenIsAClearError) {
  make_video(8, {5});
  EXPECT_EQ(watch({"--record", video / "clips"}), 1);
  EXPECT_EQ(occurrences(err, "Not a directory"), 1) << err;
  EXPECT_EQ(watch({"--events", "/dev/full", "--record", clips}), 1);
  EXPECT_EQ(err, "rpca: cannot write '/dev/full': No space left on device\n");
  EXPECT_TRUE(is_complete(recordings().at(0)));
}

}  // namespace
}  // namespace rpca::test
