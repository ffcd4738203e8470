// Video files of the kinds that people bring.
#include <fmt/core.h>

#include <algorithm>
#include <opencv2/core.hpp>
#include <random>

#include "commands/plate/sampler.hpp"
#include "io/frames/convert.hpp"
#include "io/frames/orientation.hpp"
#include "io/read/frame_clock.hpp"
#include "video_fixture.hpp"

namespace rpca::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

std::string word(std::size_t value) { return {reinterpret_cast<const char*>(&value), 4}; }

// Rows run top-down.
std::string bitmap_header(const std::string& codec, int width, int height) {
  return word(40) + word(width) + word(static_cast<std::uint32_t>(-height)) + word(0x80001) + codec +
         std::string(20, '\0');
}

// One stream of 10 frames a second. `kind` is its type and its codec, and `id` marks its frames.
std::string avi(const char* kind, const std::string& format, const char* id, const std::vector<std::string>& frames) {
  const auto zeros = [](std::size_t count) { return std::string(count, '\0'); };
  const auto chunk = [&](const char* name, const std::string& body) {
    return name + word(body.size()) + body + zeros(body.size() % 2);
  };
  const std::string count = word(frames.size());
  const std::string main = word(100'000) + zeros(12) + count + zeros(4) + word(1) + zeros(28);
  const std::string stream = std::string{kind, 8} + zeros(12) + word(1) + word(10) + zeros(4) + count + zeros(20);
  const std::string header =
      chunk("avih", main) + chunk("LIST", "strl" + chunk("strh", stream) + chunk("strf", format));
  std::string movie = "movi";
  for (const std::string& frame : frames) movie += chunk(id, frame);
  return chunk("RIFF", "AVI " + chunk("LIST", "hdrl" + header) + chunk("LIST", movie));
}

TEST_F(Video, EveryContainerGivesEveryFrameAtItsTime) {
  for (const std::string& name : make({{"a.mp4", kH264},
                                       {"a.mkv", kH264},
                                       {"a.ts", kH264},
                                       {"a.h264", kH264},
                                       {"a.vob", kH264},
                                       {"a.avi", kH264},
                                       {"fragments.mp4", kH264 + " -movflags frag_keyframe"s}})) {
    const Pictures pictures = read_whole(name);
    EXPECT_LT(difference(pictures, clip), 1.5) << name;
    EXPECT_EQ(milliseconds(pictures), milliseconds(clip)) << name;
  }
}

TEST_F(Video, ProfessionalAndRawCodecsGiveEveryFrame) {
  write("in.y4m", walker("I420", 256, 120, 3));
  for (const std::string& name : make({{"utvideo.mov", "-c:v utvideo"},
                                       {"ffvhuff.mov", "-c:v ffvhuff"},
                                       {"dnxhr.mov", "-c:v dnxhd -profile:v dnxhr_hq -pix_fmt yuv422p"},
                                       {"jpeg2000.mov", "-c:v jpeg2000 -q:v 1"},
                                       {"grey.nut", "-c:v rawvideo -pix_fmt gray16le"},
                                       {"deep.nut", "-c:v ffvhuff -pix_fmt yuv420p16le"},
                                       {"no-index.nut", "-c:v ffv1 -write_index 0"},
                                       {"twelve.y4m", "-pix_fmt yuv420p12le -strict -1"},
                                       {"a.mjpg", "-f mpjpeg -q:v 1"},
                                       {"a.apng", ""}})) {
    EXPECT_LT(difference(read_whole(name), read_whole("in.y4m")), 2) << name;
  }
}

// Whole DV frames as the one stream of an AVI file, with the sound inside them.
TEST_F(Video, DvAviOfTypeOneIsWhole) {
  constexpr std::size_t kFrameBytes = 144'000;
  make({{"a.dv", "-frames:v 3 -s 720x576 -r 25 -pix_fmt yuv420p"}});
  const std::string dv = contents("a.dv");
  std::vector<std::string> frames;
  for (std::size_t at = 0; at < dv.size(); at += kFrameBytes) frames.push_back(dv.substr(at, kFrameBytes));
  write_bytes("a.avi", avi("iavsdvsd", std::string(32, '\0'), "00__", frames));
  EXPECT_TRUE(same_pixels(read_whole("a.avi"), read_whole("a.dv")));
}

TEST_F(Video, XvidsPlaceholdersAreSkipped) {
  make({{"a.m4v", "-f m4v -q:v 1 -bf 2"}});
  const std::string bare = contents("a.m4v");
  const std::string start = "\0\0\1\xb6"s;
  std::vector<std::string> frames;
  for (std::size_t at = 0, end = bare.find(start); at != std::string::npos; at = end) {
    end = bare.find(start, end + 1);
    frames.push_back(bare.substr(at, end - at));
  }
  frames.insert(frames.begin() + 1, 2, "\x7f");
  write_bytes("a.avi", avi("vidsXVID", bitmap_header("XVID", 64, 48), "00dc", frames));
  EXPECT_TRUE(same_pixels(read_whole("a.avi"), read_whole("a.m4v")));
}

TEST_F(Video, AnOpenGroupOfPicturesMayBeTrimmedWithoutEncoding) {
  write("in.y4m", walker("I420", 64, 48, 50));
  for (const std::string& name : make({{"h264.mp4", kH264 + " -x264-params open-gop=1:b-adapt=0:scenecut=0 -g 9"s},
                                       {"mpeg2.mp4", "-c:v mpeg2video -q:v 1 -bf 2 -g 9"}})) {
    ffmpeg(fmt::format("-ss 2 -i {} -c copy a.mp4 -c copy a.mkv", name));
    const Pictures whole = read_whole(name);
    for (const char* trimmed : {"a.mp4", "a.mkv"}) {
      const Pictures pictures = read_whole(trimmed);
      ASSERT_GE(pictures.size(), 30) << name << trimmed;
      EXPECT_TRUE(same_pixels(pictures, part(whole, 50 - std::ssize(pictures), 50))) << name << trimmed;
    }
  }
}

TEST_F(Video, PhoneVideoComesUpright) {
  make({{"phone.mp4", kH264}});
  const std::string quarter_turn = "\0\0\0\0\0\1\0\0\0\0\0\0\xff\xff\0\0\0\0\0\0"s;  // the start of the track's matrix
  std::string bytes = contents("phone.mp4");
  write_bytes("phone.mp4", bytes.replace(bytes.find("tkhd") + 44, quarter_turn.size(), quarter_turn));
  make({{"up.y4m", ""}, {"phone.mkv", "-c copy"}}, "phone.mp4");
  ASSERT_EQ(
      Child({"mkvpropedit", "phone.mkv", "--edit", "track:v1", "--set", "projection-pose-roll=-90"}, folder / "log")
          .exit_status(),
      0);
  for (const char* name : {"phone.mp4", "phone.mkv"}) {
    const Pictures pictures = read_whole(name);
    EXPECT_EQ(pictures.at(0).format().width, 48) << name;
    EXPECT_TRUE(same_pixels(pictures, read_whole("up.y4m"))) << name;
  }
}

TEST_F(Video, EveryOrientationTurnsAsFfmpegDoes) {
  std::vector<std::pair<std::string, std::string>> recipes;
  for (const char* filter : {"null", "hflip", "hflip,vflip", "vflip", "transpose=cclock_flip", "transpose=clock",
                             "transpose=clock_flip", "transpose=cclock"}) {
    recipes.emplace_back(fmt::format("{}.y4m", recipes.size() + 1), "-vf "s + filter);
  }
  make(recipes);
  for (unsigned tag = 1; tag <= 8; ++tag) {
    const Pictures theirs = part(read_whole(fmt::format("{}.y4m", tag)), 9, 10);
    EXPECT_TRUE(same_pixels({io::turned(clip[9], tiff_orientation(tag))}, theirs)) << tag;
    EXPECT_LT(difference({io::turned(convert(clip[9], clip[9].info().as("YUY2")), tiff_orientation(tag))}, theirs), 0.5)
        << tag;
  }
}

TEST(FrameClock, RepeatedAndShuffledStampsLoseNoFrameAndShiftNoLaterOne) {
  std::mt19937 random{1};
  io::FrameClock clock;
  double last = -1;
  for (int i = 0; i < 500; ++i) {
    const bool glitch = i % 10 >= 3 && i % 10 < 7;
    const double time = clock.time_of(static_cast<double>(i - (glitch ? random() % 3 : 0)) / 30, 1.0 / 30);
    EXPECT_GT(time, std::exchange(last, time) + 1e-5) << i;
    if (i % 10 == 0) {
      EXPECT_NEAR(time, i / 30.0, 1e-6) << i;
    }
  }
}

TEST_F(Video, AGivenFrameRateTakesThePlaceOfTheStatedOne) {
  for (const std::string& name :
       make({{"bare.mjpeg", ""}, {"wrong.h264", kH264 + " -bsf:v h264_metadata=tick_rate=200"s}, {"a.mp4", kH264}})) {
    const Reading reading = read({.location = name, .start = 2, .frame_rate = 2});
    EXPECT_EQ(reading.problem, "") << name;
    ASSERT_EQ(reading.pictures.size(), 16) << name;
    EXPECT_EQ(reading.pictures.back().time, 7.5) << name;
    EXPECT_EQ(av_q2d(reading.pictures.back().info().rate), 2) << name;
  }
}

TEST_F(Video, AChangeOfSizeOrFormatLosesNoFrame) {
  make({{"a.h264", kH264 + " -frames:v 10"s}, {"b.h264", kH264 + " -ss 1 -s 128x96 -pix_fmt yuv422p"s}});
  write_bytes("joined.h264", contents("a.h264") + contents("b.h264"));
  const Pictures pictures = read_whole("joined.h264");
  EXPECT_EQ(milliseconds(pictures), milliseconds(clip));
  EXPECT_EQ(pictures.back().format(), clip[0].format());
  EXPECT_LT(difference(pictures, clip), 10);
}

TEST_F(Video, AnAnimatedGifEnds) {
  const std::string frame = "\x21\xf9\x04\x00\x0a\x00\x00\x00\x2c\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0"s;
  write_bytes("a.gif", "GIF89a\x01\0\x01\0\x80\0\0\xff\xff\xff\0\0\0"s + frame + frame + frame + ";");
  EXPECT_EQ(milliseconds(read_whole("a.gif")), (std::vector{0, 100, 200}));
}

TEST_F(Video, UncompressedAviMayHaveUnpaddedRowsOrAPalette) {
  write_bytes("a.avi", avi("vidsY800", bitmap_header("Y800", 3, 2), "00db", {"abcdef"}));
  EXPECT_EQ(read_whole("a.avi").at(0).view().row(0, 1)[2], 'f');

  std::string palette(256 * 4, '\0');
  write_bytes("b.avi", avi("vids\0\0\0", bitmap_header(word(0), 3, 2) + palette.replace('f' * 4, 3, "BGR"), "00db",
                           {"abc.def."}));
  EXPECT_EQ(to_image(read_whole("b.avi").at(0)).at<cv::Vec3b>(1, 2), cv::Vec3b('R', 'G', 'B'));
}

TEST_F(Video, NamesStayText) {
  fs::remove("in.y4m");
  for (const char* name :
       {"front door (1).mp4", "100%20 %d.mp4", "Bob's \"cam\" ! a=b,c.mp4", "cam#2?.mp4", "Wärmebild-庭.mp4",
        "12:30:00.mp4", "concat:a.mp4", "pipe:0.mp4", "-cam.mp4", "\xff\n*.mp4"}) {
    write(name, {clip[0]});
    EXPECT_EQ(listing(), name);
    EXPECT_EQ(read_whole(name).size(), 1) << name;
    fs::remove(name);
  }
}

TEST_F(Video, RangesThatMeetShareNoFrameAndLoseNone) {
  write("in.y4m", walker("I420", 64, 48, 80));
  std::mt19937 random{1};
  for (const std::string& name : make({{"a.mp4", kH264},
                                       {"fragments.mp4", kH264 + " -movflags frag_keyframe"s},
                                       {"a.mkv", kH264},
                                       {"live.mkv", kH264 + " -live 1"s},
                                       {"a.avi", "-bf 2"},
                                       {"a.ts", kH264}})) {
    const double cut = static_cast<double>(30 + random() % 40) / 10;
    Pictures joined = read({.location = name, .end = cut}).pictures;
    const Reading rest = read({.location = name, .start = cut});
    EXPECT_EQ(rest.problem, "") << name;
    EXPECT_EQ(rest.pictures.at(0).time, 0);
    joined.insert(joined.end(), rest.pictures.begin(), rest.pictures.end());
    EXPECT_TRUE(same_pixels(joined, read_whole(name))) << name << " at " << cut;
  }
  EXPECT_EQ(read({.location = "a.mp4", .start = 9}).problem, "cannot read 'a.mp4': it ends at 8.00 s, before --start");
}

TEST_F(Video, ARangeOfVideoWithoutKeyFramesIsWhole) {
  write("a.y4m", walker("I420", 160, 120, 80));
  ffmpeg("-i a.y4m -c:v libx264 -x264-params intra-refresh=1:keyint=20 a.mp4");
  const Reading rest = read({.location = "a.mp4", .start = 5.5});
  EXPECT_EQ(rest.problem, "");
  EXPECT_TRUE(same_pixels(rest.pictures, part(read_whole("a.mp4"), 55, 80)));
}

TEST_F(Video, APlateOfALongClipTakesShortRunsFromAllOfIt) {
  ffmpeg(fmt::format("-f lavfi -i testsrc=s=32x32:r=10:d=240 -pix_fmt yuv420p {} a.mp4", kH264));
  make({{"a.ts", "-c copy"}}, "a.mp4");
  for (const char* name : {"a.mp4", "a.ts"}) {
    const auto input = io::open_reader({.location = name});
    cli::PlateSampler sampler{*input, 8};
    Pictures pictures;
    while (const auto picture = sampler.next()) pictures.push_back(*picture);
    ASSERT_GE(pictures.size(), 32) << name;
    EXPECT_LE(pictures.size(), 36) << name;
    EXPECT_GT(pictures.back().time, 200) << name;
    EXPECT_NEAR(pictures[17].time - pictures[16].time, 0.1, 1e-3) << name;
  }
}

TEST_F(Video, DeepLabAndArchiveVideoKeepsItsDepth) {
  write("grey.y4m", walker("GRAY16_LE", 64, 48, 6));
  write("colour.y4m", walker("Y444_16LE", 64, 48, 6));
  const auto read_made = [&](const char* source, const char* coding, const char* pixel) {
    ffmpeg(fmt::format("-i {}.y4m {} -pix_fmt {} a.mkv", source, coding, pixel));
    return read_whole("a.mkv");
  };
  for (const char* coding : {"-c:v ffv1", "-c:v libx265 -x265-params lossless=1:log-level=none"}) {
    const Pictures pictures = read_made("grey", coding, "gray12le");
    ffmpeg("-i a.mkv -f rawvideo -pix_fmt gray12le a.raw");
    std::string values;
    for (const io::VideoFrame& picture : pictures) {
      const cv::Mat twelve_bits = (to_image(picture) & 0xfff0) / 16;
      values.append(twelve_bits.ptr<char>(), twelve_bits.total() * 2);
    }
    EXPECT_TRUE(values == contents("a.raw")) << coding;
    EXPECT_EQ(milliseconds(pictures), milliseconds(part(clip, 0, 6))) << coding;
  }
  for (const char* pixel : {"yuv420p16le", "gbrp16le"}) {
    const Pictures pictures = read_made("colour", "-c:v ffv1", pixel);
    EXPECT_EQ(pictures.at(0).format().pixel->bits, 16) << pixel;
    EXPECT_LT(difference(pictures, read_whole("colour.y4m")), 1.5) << pixel;
  }
}

}  // namespace
}  // namespace rpca::test
