// What --record makes of files: containers, sound, times, snapshots.

#include <sys/stat.h>

#include <opencv2/core.hpp>

#include "commands/watch/review/catalogue.hpp"
#include "io/frames/convert.hpp"
#include "io/read/reader.hpp"
#include "watch_file.hpp"

namespace rpca::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kReordered = "-c:v libx264 -crf 12 -bf 3 -x264-params b-adapt=0:scenecut=0";

std::vector<io::VideoFrame> frames_in(const fs::path& file) {
  std::vector<io::VideoFrame> frames;
  const auto reader = io::open_reader({.location = file});
  while (const std::optional<io::VideoFrame> frame = reader->next()) frames.push_back(*frame);
  return frames;
}

/// How many pixels are clearly not grey.
int coloured_pixels(const io::VideoFrame& picture) {
  cv::Mat distance;
  cv::absdiff(io::plane_of(picture.av(), 1), 128, distance);
  return cv::countNonZero(distance > 20);
}

class Clips : public WatchFile {
 protected:
  /// Records the one event, from 4 s to 8 s or a little more, and gives its clip.
  fs::path record(const Words& options = {}) {
    fs::remove_all(folder / "clips");
    Words words{"--record", folder / "clips", "--before", "1", "--after", "1", "--quiet-time", "0.5"};
    words.insert(words.end(), options.begin(), options.end());
    EXPECT_EQ(watch(words), 0) << err;
    EXPECT_EQ(err, "");
    return folder / "clips" / events_in(out, "motion-start").at(0).at("recording").get<std::string>();
  }

  std::string probe(const fs::path& file, const std::string& entries) const {
    return shell("ffprobe -v error -of default=nw=1:nk=1 -show_entries " + entries + " " + file.string());
  }

  /// The clip's frames are exactly the input's from `first` on, at the same pace.
  void expect_copy(const fs::path& clip, std::size_t first) const {
    const std::vector<io::VideoFrame> original = frames_in(video);
    const std::vector<io::VideoFrame> copy = frames_in(clip);
    ASSERT_GE(copy.size(), 35);
    for (std::size_t i = 0; i < 35; ++i) {
      EXPECT_NEAR(copy[i].time, 0.1 * static_cast<double>(i), 0.002);
      EXPECT_EQ(cv::norm(io::plane_of(copy[i].av()), io::plane_of(original.at(first + i).av())), 0) << i;
    }
  }
};

TEST_F(Clips, VideoIsCopiedIntoWhatBrowsersPlayAndOnlyRefusedSoundIsEncoded) {
  struct Case {
    std::string input, options, extension, codecs;
  };
  make_video(9, {5});
  for (const auto& [input, options, extension, codecs] :
       std::vector<Case>{{"a.mp4", kReordered, ".mp4", "h264\naac\n"},
                         {"a.ts", std::string{kReordered} + " -c:a aac", ".mp4", "h264\naac\n"},
                         {"a.mkv", "-c:v libx265 -x265-params log-level=0:open-gop=0:scenecut=0 -c:a pcm_alaw", ".mp4",
                          "hevc\naac\n"},
                         {"b.mkv", "-c:v libvpx -deadline realtime -c:a pcm_mulaw", ".webm", "vp8\nopus\n"},
                         {"a.avi", "-c:v mjpeg -strict -1 -q:v 3 -c:a pcm_s16le", ".mkv", "mjpeg\npcm_s16le\n"}}) {
    SCOPED_TRACE(input);
    compress(input, options);
    const fs::path clip = record();
    EXPECT_EQ(clip.extension(), extension);
    EXPECT_EQ(probe(clip, "stream=codec_name"), codecs);
    EXPECT_TRUE(is_complete(clip));
    expect_copy(clip, 40);
  }
}

TEST_F(Clips, SoundKeepsItsPlaceBesideReorderedFrames) {
  make_video(9, {5});
  for (const std::string sound : {"aac", "pcm_s16le"}) {
    // The tone begins as the visitor enters.
    compress("a.mov", std::string{kReordered} + " -af 'volume=0:enable=lt(t\\,5)' -c:a " + sound);
    const fs::path clip = record();
    const std::string samples =
        shell("ffmpeg -v error -i " + clip.string() + " -af aresample=1000:first_pts=0 -f u8 -");
    const std::size_t onset = samples.find_first_not_of("\x7e\x7f\x80\x81\x82");
    EXPECT_NEAR(static_cast<double>(onset) / 1000, 1.04, 0.06) << sound;
    EXPECT_NEAR(static_cast<double>(samples.size()) / 1000, std::stod(probe(clip, "format=duration")), 0.4) << sound;
    EXPECT_NEAR(play(clip).intruder_enters, 1, 0.25);
  }
  EXPECT_EQ(probe(record({"--no-sound"}), "stream=codec_type"), "video\n");
}

TEST_F(Clips, RawVideoIsEncodedAndSoIsAnyOtherOnRequest) {
  make_video(9, {5});
  compress("a.nut", "-c:v rawvideo -c:a aac");
  EXPECT_EQ(probe(record(), "stream=codec_name"), "h264\naac\n");
  compress("a.avi", "-c:v mpeg4 -q:v 3 -an");
  EXPECT_EQ(probe(record({"--encode"}), "stream=codec_name"), "h264\n");
}

TEST_F(Clips, APhonesVideoStaysUpright) {
  make_video(9, {5});
  compress("a.mp4", kReordered);
  // A quarter turn, in the track's header.
  std::string bytes = contents(video);
  const std::string turn{"\0\0\0\0\0\1\0\0\0\0\0\0\xff\xff\0\0\0\0\0\0", 20};
  std::ofstream{video, std::ios::binary} << bytes.replace(bytes.find("tkhd") + 44, turn.size(), turn);
  const fs::path clip = record();
  EXPECT_EQ(frames_in(clip).at(0).format().width, 64);
  expect_copy(clip, 40);
}

TEST_F(Clips, AnEndlessEventGoesOnInNewFilesAndLosesNoFrame) {
  make_video(20, {5, 7, 9, 11, 13, 15, 17});
  compress("a.mp4", kReordered);
  ASSERT_EQ(watch({"--record", folder / "clips", "--before", "1", "--clip-length", "4"}), 0) << err;
  const Json end = events_in(out, "motion-end").at(0);
  EXPECT_EQ(end.at("recordings"), (Words{"00h00m05s.mp4", "00h00m08s.mp4", "00h00m12s.mp4", "00h00m16s.mp4"}));
  std::size_t frames = 0;
  for (const std::string name : end.at("recordings")) {
    expect_copy(folder / "clips" / name, 40 + frames);
    frames += frames_in(folder / "clips" / name).size();
    EXPECT_TRUE(fs::exists((folder / "clips" / name).replace_extension(".jpg")));
  }
  EXPECT_GE(frames, 158);
}

TEST_F(Clips, TheSnapshotIsOfTheBestFrameAndHasItsBoxes) {
  make_video(9, {5, 6});
  const io::VideoFrame snapshot = frames_in(record().replace_extension(".jpg")).at(0);
  const Json end = events_in(out, "motion-end").at(0);
  EXPECT_EQ(end.at("snapshot"), "00h00m05s.jpg");
  ASSERT_EQ(snapshot.format().width, 97);
  ASSERT_EQ(end.at("boxes").size(), 2);
  const int left = 4 * static_cast<int>(std::lround(10 * (end.at("best-time").get<double>() - 5)));
  EXPECT_NEAR(cv::mean(io::plane_of(snapshot.av())({left + 4, 44, 6, 10}))[0], 0xe0, 8);
  EXPECT_GT(coloured_pixels(snapshot), 20);
  // The boxes are not drawn on the frame that is recorded.
  for (const io::VideoFrame& frame : frames_in(folder / "clips/00h00m05s.mp4")) ASSERT_EQ(coloured_pixels(frame), 0);
}

TEST_F(Clips, ASceneChangeIsKeptToo) {
  make_video(30, {}, 24);
  ASSERT_EQ(watch({"--record", clips}), 0) << err;
  const Json change = events_in(out, "scene-change").at(0);
  EXPECT_NEAR(change.at("time").get<double>(), 24, 1.5);
  const std::vector<io::VideoFrame> frames = frames_in(clips / change.at("recording").get<std::string>());
  EXPECT_GT(cv::mean(io::plane_of(frames.at(5).av()))[0], 60);
  EXPECT_LT(cv::mean(io::plane_of(frames.back().av()))[0], 20);
  EXPECT_TRUE(fs::exists(clips / change.at("snapshot").get<std::string>()));
}

TEST_F(Clips, InAnArchiveAnEventNamesItsFileAndItsClipCrossesTheJoin) {
  make_video(9, {5});
  fs::create_directory(folder / "in");
  compress("in/1.mp4", std::string{kReordered} + " -an -t 3");
  compress("in/2.mp4", std::string{kReordered} + " -an -ss 3 -t 3 -metadata creation_time=2026-03-04T05:06:07Z");
  compress("in/3.mp4", std::string{kReordered} + " -an -ss 6");
  video = folder / "in";
  const fs::path clip = record();
  const Json start = events_in(out, "motion-start").at(0);
  EXPECT_EQ(start.at("file"), (video / "2.mp4").string());
  EXPECT_NEAR(start.at("offset").get<double>(), 2, 0.01);
  EXPECT_EQ(start.at("wall-clock"), "2026-03-04T05:06:09.000Z");
  EXPECT_EQ(clip.filename(), "2026-03-04T05-06-09Z.mp4");
  const Json end = events_in(out, "motion-end").at(0);
  EXPECT_EQ(end.at("file"), (video / "3.mp4").string());
  EXPECT_EQ(end.at("recordings").size(), 1);
  expect_copy(clip, 40);
  EXPECT_EQ(events_in(shell(RPCA_COMMAND " split in --events -"), "motion-start").at(0).at("file"), "in/2.mp4");
}

TEST_F(Clips, OneThatBreaksOffAnywherePlaysAfterTheNextStart) {
  make_video(9, {5});
  compress("a.mp4", "-c:v libx264 -crf 1 -c:a aac");
  // The limit stands in for a full disk. Its unit is 512 bytes.
  shell("ulimit -f 64; " RPCA_COMMAND " watch a.mp4 --record full > /dev/null; [ $? = 1 ]");
  const fs::path clip = folder / "full/00h00m05s.mp4";
  const std::string bytes = contents(clip);
  EXPECT_LT(bytes.size(), 64 * 512);
  const std::size_t last = bytes.rfind("moof") - 4;
  ASSERT_GT(occurrences(bytes, "moof"), 3);

  cli::Catalogue catalogue{clip.parent_path(), ""};
  const cli::Catalogue::Change left_open{{.clip = clip.filename(), .snapshot = ""}};
  for (const std::size_t torn : {3, 30, 100, 400}) {
    for (const std::size_t zeros : {0, 20}) {
      std::ofstream{clip, std::ios::binary} << bytes.substr(0, last + torn) << std::string(zeros, '\0');
      catalogue.save({&left_open, 1});
      catalogue.tidy({});
      ASSERT_EQ(fs::file_size(clip), last) << torn;
    }
  }
  EXPECT_GT(frames_in(clip).size(), 5);
}

TEST_F(Clips, NothingIsOpenToOtherUsersWhateverTheUmask) {
  make_video(9, {5});
  const mode_t earlier = umask(0);
  const int status = watch({"--record", clips});
  umask(earlier);
  ASSERT_EQ(status, 0) << err;
  std::vector<fs::path> all{fs::recursive_directory_iterator{clips.parent_path()}, {}};
  EXPECT_GE(all.size(), 7);
  for (const fs::path& path : all) {
    EXPECT_EQ(fs::status(path).permissions() & (fs::perms::others_all | fs::perms::group_read), fs::perms::group_read)
        << path;
  }
}

}  // namespace
}  // namespace rpca::test
