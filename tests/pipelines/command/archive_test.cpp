// Several videos as one timeline.
#include <algorithm>
#include <random>

#include "command_fixture.hpp"
#include "io/read/listing.hpp"
#include "video_fixture.hpp"

namespace rpca::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

class Archive : public Video {
 protected:
  Archive() {
    fs::create_directory("rec");
    write("rec/9.mkv", part(clip, 0, 5));
    ffmpeg(
        "-i in.y4m -vf trim=start_frame=5:end_frame=12,setpts=PTS-STARTPTS -c:v ffv1 -metadata "
        "creation_time=2027-01-31T22:05:09Z rec/010.mkv");
    write("rec/11.y4m", part(clip, 12, 20));
  }

  static std::string listed(const std::vector<std::string>& locations, bool prefer_videos = true) {
    const io::Listing listing = io::list_inputs(locations, prefer_videos);
    std::string text;
    for (const fs::path& file : listing.images.empty() ? listing.videos : listing.images) text += file.string() + ' ';
    return text + listing.left_out;
  }
};

TEST_F(Archive, AFolderAPatternOrAListIsOneVideo) {
  write_bytes("rec/list.txt",
              "\xEF\xBB\xBF# Monday\r\n9.mkv\r\n\r\n\"010.mkv\" \r\n" + fs::absolute("rec/11.y4m").string());
  for (const io::ReadOptions& options : {io::ReadOptions{.location = "rec"},
                                         {.location = "rec/*"},
                                         {.location = "r?c/*"},
                                         {.location = "rec/list.txt"},
                                         {.location = "rec/*.mkv", .more_locations = {"rec/11.y4m"}}}) {
    const Reading reading = read(options);
    EXPECT_EQ(reading.problem, "") << options.location;
    EXPECT_TRUE(same_pixels(reading.pictures, clip)) << options.location;
    EXPECT_EQ(milliseconds(reading.pictures), milliseconds(clip)) << options.location;
  }
}

TEST_F(Archive, EachMomentHasItsFileOffsetAndTimeOfDay) {
  const auto reader = io::open_reader({.location = "rec", .start = 0.2});
  while (reader->next()) continue;
  EXPECT_TRUE(reader->facts().several);
  EXPECT_NEAR(reader->facts().duration, 1.8, 0.01);
  EXPECT_EQ(reader->place_of(0.2).file, "rec/9.mkv");
  EXPECT_TRUE(std::isnan(reader->place_of(0.2).time_of_day));
  EXPECT_EQ(reader->place_of(0.3).file, "rec/010.mkv");
  EXPECT_NEAR(reader->place_of(0.7).offset, 0.4, 1e-6);
  EXPECT_NEAR(reader->place_of(0.7).time_of_day, 1801433109.4, 1e-3);
  EXPECT_EQ(reader->place_of(1.7).file, "rec/11.y4m");
}

TEST_F(Archive, ABadFileIsNamedAndSkippedAndTheEndSaysSo) {
  write_bytes("rec/1.mp4", "");
  write_bytes("rec/10b.mp4", std::string(999, 'a'));
  write_bytes("rec/11.y4m", contents("rec/11.y4m") + "FRAME\nab");
  std::string warnings;
  const Reading reading = read({.location = "rec", .warn = [&](const std::string& text) { warnings += text + '\n'; }});
  EXPECT_EQ(milliseconds(reading.pictures), milliseconds(clip));
  EXPECT_EQ(occurrences(warnings, "\n"), 3) << warnings;
  for (const char* text :
       {"'rec/1.mp4' is skipped: the file is empty", "'rec/10b.mp4' is skipped", "'rec/11.y4m' is not whole"}) {
    EXPECT_EQ(occurrences(warnings, text), 1) << warnings;
  }
  EXPECT_EQ(occurrences(reading.problem, "3 of 5 videos could not be read in full, first 'rec/1.mp4'"), 1)
      << reading.problem;
  EXPECT_EQ(occurrences(read({.location = "rec/*.mp4"}).problem, "none of its videos"), 1);
}

TEST_F(Archive, AnyRangeHasTheFramesThatReadingItAllGives) {
  write("long.y4m", walker("I420", 64, 48, 50));
  make({{"1.mp4", kH264}, {"2.ts", kH264}, {"3.mov", kH264}}, "long.y4m");
  const Pictures all = read_whole("?.*");
  ASSERT_EQ(all.size(), 150);
  std::mt19937 random{1};
  for (int trial = 0; trial < 12; ++trial) {
    const int first = static_cast<int>(random() % 140);
    const Reading range = read({.location = "?.*", .start = first / 10.0, .end = (first + 10) / 10.0});
    EXPECT_TRUE(same_pixels(range.pictures, part(all, first, first + 10))) << first << range.problem;
  }
}

TEST_F(Archive, PacketsAndSoundStayInStepAcrossTheJoins) {
  ffmpeg("-i in.y4m -f lavfi -i sine=d=2.4 -c:a aac "s + kH264 + " a.mp4");
  std::vector<io::Packet> video;
  const auto reader = io::open_reader({.location = "a.mp4",
                                       .more_locations = {"a.mp4", "a.mp4"},
                                       .sound = true,
                                       .on_packet = [&](const io::Packet& packet) { video.push_back(packet); }});
  while (reader->next()) continue;
  double heard = 0;
  for (const io::Sound& sound : reader->take_sound())
    heard += 1.0 * sound.samples->nb_samples / sound.samples->sample_rate;
  EXPECT_NEAR(heard, 6, 0.05);
  ASSERT_EQ(video.size(), 60);
  for (std::size_t i = 1; i < video.size(); ++i)
    EXPECT_NEAR(video[i].decode_time - video[i - 1].decode_time, 0.1, 1e-6);
  EXPECT_NEAR(reader->place_of(4.5).offset, 0.5, 1e-6);
}

TEST_F(Archive, ThumbnailsAndFoldersForEachDayDoNotHideTheVideos) {
  for (const char* name : {"days/2/b.mp4", "days/2/b.jpg", "days/10/07/a.mp4", "stills/1.png", "stills/2.png",
                           "stills/3.png", "stills/4.png", "stills/all.avi"}) {
    fs::create_directories(fs::path{name}.parent_path());
    write_bytes(name, "");
  }
  EXPECT_EQ(listed({"days"}), "days/2/b.mp4 days/10/07/a.mp4 ");
  EXPECT_EQ(listed({"days/2"}), "days/2/b.mp4 1 image: b.jpg");
  EXPECT_EQ(listed({"days/2"}, false), "days/2/b.jpg 1 video: b.mp4");
  EXPECT_EQ(listed({"stills"}), "stills/1.png stills/2.png stills/3.png stills/4.png 1 video: all.avi");
  EXPECT_THROW(listed({"days", "stills"}), std::runtime_error);
  write_bytes("list.m3u", "http://127.0.0.1/a.mp4");
  EXPECT_THROW(listed({"list.m3u"}), std::runtime_error);
}

TEST_F(Archive, NumbersSortByValueHoweverManyZerosTheyHave) {
  std::mt19937 random{1};
  std::string expected;
  fs::create_directory("f");
  for (int number = 0; number < 120; ++number) {
    const std::string name =
        fmt::format("f/a{:0{}}b{}.png", number / 2, 1 + random() % 4, number % 2 == 0 ? "9" : "010");
    write_bytes(name, "");
    expected += name + ' ';
  }
  EXPECT_EQ(listed({"f"}), expected);
}

TEST_F(Command, AnEventAndTheModelCarryAcrossTheJoinsOfAFolder) {
  fs::create_directory("rec");
  // Large enough to be read twice, by when the output lies among them.
  succeed(
      "ffmpeg -nostdin -v error -i in.y4m -vf scale=1280:960 -c:v libx264 -preset ultrafast -g 10 whole.mp4 && "
      "ffmpeg -nostdin -v error -i whole.mp4 -c copy -f segment -segment_time 1 -reset_timestamps 1 rec/%d.mp4");
  succeed("rpca split whole.mp4 --mask whole.mkv --events whole.jsonl");
  succeed("rpca split rec --mask rec/mask.mkv --events rec.jsonl");
  EXPECT_TRUE(same_pixels(read_whole("rec/mask.mkv"), read_whole("whole.mkv")));
  EXPECT_GE(occurrences(contents("rec.jsonl"), "motion-end"), 1);
  EXPECT_EQ(occurrences(contents("rec.jsonl"), "\n"), occurrences(contents("whole.jsonl"), "\n"));

  write_bytes("rec/0.png", "a thumbnail");
  EXPECT_EQ(occurrences(run("rpca split rec --mask rec/%d.png --overwrite").err, "'rec/0.png' is an input"), 1);

  const Outcome outcome = run("rpca watch rec/0.mp4 missing.mp4 rec/1.mp4");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(occurrences(outcome.err, "got 20 frames"), 1) << outcome.err;
}

}  // namespace
}  // namespace rpca::test
