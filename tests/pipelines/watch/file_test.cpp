// `rpca watch` on files, where every time is exact.

#include <fstream>

#include "ground.hpp"
#include "rig.hpp"

namespace rpca::test {
namespace {

namespace fs = std::filesystem;

class WatchFile : public WithFolder {
 protected:
  /// 10 frames a second of odd size. Someone crosses the lower half for two seconds from each of `entries` on.
  void make_video(int seconds, const std::vector<int>& entries) const {
    constexpr int kWidth = 97;
    constexpr int kHeight = 65;
    std::ofstream file{video, std::ios::binary};
    file << "YUV4MPEG2 W97 H65 F10:1 Cmono\n";
    for (int frame = 0; frame < 10 * seconds; ++frame) {
      std::string pixels(std::size_t{kWidth} * kHeight, '\0');
      for (int i = 0; i < kWidth * kHeight; ++i) pixels[i] = static_cast<char>(ground(i % kWidth, i / kWidth));
      for (const int entry : entries) {
        const int step = frame - (10 * entry);
        for (int y = 36; y < 60 && step >= 0 && step < 20; ++y)
          pixels.replace((y * kWidth) + (4 * step), 14, 14, '\xe0');
      }
      file << "FRAME\n" << pixels;
    }
  }

  int watch(const std::vector<std::string>& options) {
    std::vector<std::string> words{RPCA_COMMAND, "watch", video};
    words.insert(words.end(), options.begin(), options.end());
    Child rpca{words, folder / "rpca"};
    const int status = rpca.exit_status();
    out = rpca.out();
    err = rpca.err();
    return status;
  }

  const fs::path video = folder / "yard.y4m";
  std::string out;
  std::string err;
};

TEST_F(WatchFile, EachEventGetsItsOwnFileWithTheSecondsAroundIt) {
  make_video(24, {8, 13});
  ASSERT_EQ(watch({"--record", clips}), 0) << err;
  EXPECT_EQ(occurrences(out, "\n"), 4) << out;
  EXPECT_EQ(occurrences(out, R"({"event": "motion-start", "time": 8.000, "area")"), 1) << out;
  EXPECT_EQ(occurrences(out, R"({"event": "motion-end", "time": 14.900, "duration": 1.900)"), 1) << out;
  ASSERT_EQ(recordings(), (std::vector{clips / "00h00m08s.mkv", clips / "00h00m13s.mkv"}));
  const Playback first = play(recordings()[0]);
  EXPECT_NEAR(first.intruder_enters, 3, 0.11);
  EXPECT_NEAR(first.length, 7.9, 0.21);
  EXPECT_NEAR(first.frames, 10 * first.length + 1, 0.1);
  EXPECT_NEAR(play(recordings()[1]).length, 7.9, 0.21);
}

TEST_F(WatchFile, NeverOverwritesARecordingOrALog) {
  make_video(8, {5});
  fs::create_directories(clips);
  std::ofstream{clips / "00h00m05s.mkv"} << "earlier";
  ASSERT_EQ(watch({"--record", clips, "--events", folder / "log"}), 0) << err;
  EXPECT_EQ(contents(clips / "00h00m05s.mkv"), "earlier");
  EXPECT_EQ(occurrences(contents(folder / "log"), R"("recording": "00h00m05s-2.mkv")"), 2);
  EXPECT_EQ(watch({"--events", folder / "log"}), 1);
  EXPECT_EQ(watch({"--events", video, "--overwrite"}), 1);
}

TEST_F(WatchFile, AnEventThatIsOpenAtTheEndIsClosed) {
  make_video(8, {7});
  ASSERT_EQ(watch({"--start", "2"}), 0) << err;
  EXPECT_EQ(occurrences(out, R"("motion-end", "time": 7.900)"), 1) << out;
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
    EXPECT_EQ(occurrences(out, R"("motion-start", "time": 0.000)"), 1) << flag << out;
  }
  fs::resize_file(folder / "model", 100);
  EXPECT_EQ(watch({"--load-model", folder / "model", "--save-model", folder / "model"}), 1);
  EXPECT_EQ(occurrences(err, "is damaged"), 1) << err;
  EXPECT_EQ(fs::file_size(folder / "model"), 100);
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
