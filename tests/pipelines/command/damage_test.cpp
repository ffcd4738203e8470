// Video files that are cut off, damaged or unreadable.
#include <random>

#include "media/structure_check.hpp"
#include "video_fixture.hpp"

namespace rpca::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

class Damage : public Video {
 protected:
  static constexpr std::size_t kFrames = 50;
  static constexpr const char* kX264 = "-c:v libx264 -preset veryfast -crf 10 -g 10";
  static constexpr const char* kMpeg2 = "-c:v mpeg2video -q:v 1";

  Damage() { write("in.y4m", render({.fps = 25, .actors = {crossing(0, 2)}}, kFrames)); }

  /// One file for each container that states the lengths of its parts, as ffmpeg writes it.
  std::vector<std::string> make_chained_files() {
    return make({{"a.mp4", kX264 + " -movflags faststart"s},
                 {"fragments.mp4", kX264 + " -movflags frag_keyframe+empty_moov"s},
                 {"a.mkv", kX264},
                 {"live.mkv", kX264 + " -live 1"s},
                 {"a.avi", "-c:v mpeg4 -q:v 1"},
                 {"a.flv", kX264},
                 {"a.ogv", "-q:v 10 -page_duration 100000"},
                 {"a.ivf", "-c:v libvpx -deadline realtime -b:v 1M"},
                 {"a.mxf", "-vf scale=256:120 -c:v dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p"},
                 {"a.gif", ""},
                 {"a.mpg", kMpeg2},
                 {"a.ts", kX264},
                 {"a.m2ts", kX264}});
  }

  std::vector<std::string> make(const std::vector<std::pair<std::string, std::string>>& recipes) {
    std::string arguments = "-i in.y4m";
    std::vector<std::string> names;
    for (const auto& [name, options] : recipes) arguments += fmt::format(" {} {}", options, names.emplace_back(name));
    ffmpeg(arguments);
    return names;
  }

  /// Fails the test unless `bytes` give some frames, and then a line that counts them.
  static Reading expect_not_whole(const std::string& bytes, const std::string& what) {
    write_bytes("broken", bytes);
    const Reading reading = read({.location = "broken"});
    EXPECT_GT(reading.pictures.size(), 10) << what;
    EXPECT_TRUE(reading.problem.starts_with("'broken' is not whole: ")) << what << ": " << reading.problem;
    EXPECT_EQ(occurrences(reading.problem, fmt::format("got {} frames", reading.pictures.size())), 1) << what;
    return reading;
  }

  static std::string cut(const std::string& bytes) { return bytes.substr(0, (bytes.size() * 2 / 3) | 1); }

  static std::string with_hole(std::string bytes, std::size_t count) {
    return bytes.replace(bytes.size() / 2, count, count, '\0');
  }
};

TEST_F(Damage, AFileThatIsCutOffGivesItsGoodFramesAndSaysHowFarItGot) {
  std::vector<std::string> names = make({{"a.wmv", "-q:v 1"},
                                         {"a.nut", "-c:v ffv1"},

                                         {"a.mjpeg", ""},
                                         {"a.mjpg", "-f mpjpeg"},
                                         {"a.y4m", ""}});
  for (const std::string& name : make_chained_files()) names.push_back(name);
  for (const std::string& name : names) {
    EXPECT_EQ(read_whole(name).size(), kFrames) << name;
    const std::string problem = expect_not_whole(cut(contents(name)), name).problem;
    EXPECT_EQ(occurrences(problem, "cut off"), 1) << name << ": " << problem;
  }
}

TEST_F(Damage, ABareStreamThatEndsInsideAFrameIsNotWhole) {
  for (const std::string& name : make({{"a.h264", kX264}, {"a.m2v", kMpeg2}, {"a.m4v", "-f m4v -q:v 1"}})) {
    EXPECT_EQ(read_whole(name).size(), kFrames) << name;
    expect_not_whole(cut(contents(name)), name);
    expect_not_whole(contents(name) + std::string(5000, '\0'), name);
  }
}

TEST_F(Damage, AHoleOrAnUnfilledEndIsReported) {
  for (const std::string& name : make_chained_files()) {
    const std::string whole = contents(name);
    expect_not_whole(with_hole(whole, whole.size() / 5), name + " with a hole");
    expect_not_whole(with_hole(whole, whole.size() / 2), name + " half filled");
  }
}

TEST_F(Damage, AHoleCountsOnlyForARangeThatReachesIt) {
  make({{"a.mkv", kX264 + " -cluster_time_limit 200"s}});
  write_bytes("a.mkv", with_hole(contents("a.mkv"), fs::file_size("a.mkv") / 8));
  EXPECT_EQ(read({.location = "a.mkv", .end = 0.1}).problem, "");
  EXPECT_EQ(occurrences(read({.location = "a.mkv", .end = 1.9}).problem, "damaged near byte"), 1);
}

TEST_F(Damage, FramesAfterAHoleKeepTheirTimes) {
  for (const std::string& name : make({{"a.mp4", kX264}, {"a.mkv", kX264 + " -cluster_time_limit 200"s}})) {
    const std::string whole = contents(name);
    for (const std::size_t share : {6, 8, 12}) {
      const Reading reading = expect_not_whole(with_hole(whole, whole.size() / share), name);
      EXPECT_EQ(milliseconds(reading.pictures).back(), 40 * (kFrames - 1)) << name << share;
    }
  }
}

TEST_F(Damage, LostPacketsAreReported) {
  make({{"a.ts", kX264}});
  const std::string lossy = contents("a.ts").erase(fs::file_size("a.ts") / 188 / 2 * 188, 4 * 188);
  expect_not_whole(lossy, "a.ts");
}

TEST_F(Damage, NotesThatARecorderAppendsAreNoDamage) {
  for (const std::string& name : make_chained_files()) {
    if (name == "a.ivf") continue;  // any bytes read as the header of a frame there
    write_bytes("noted", contents(name) + std::string(200, '\x01'));
    EXPECT_EQ(cli::find_flaw("noted").text, "") << name;
  }
}

TEST_F(Damage, AviFramesMayBePaddedInAnyWayThatCamerasDo) {
  const auto chunk = [](const char* id, const std::string& body) {
    const auto size = static_cast<std::uint32_t>(body.size());
    return id + std::string(reinterpret_cast<const char*>(&size), sizeof size) + body;
  };
  const auto flaw_with = [&](const std::string& padding) {
    const std::string frame = chunk("00dc", "odd") + padding;
    write_bytes("a.avi", chunk("RIFF", "AVI " + chunk("LIST", "movi" + frame + frame + frame)));
    return cli::find_flaw("a.avi").text;
  };
  for (const std::string& padding : {""s, "\0"s, "7"s, std::string(501, '\0')}) {
    EXPECT_EQ(flaw_with(padding), "") << padding.size();
  }
  EXPECT_EQ(flaw_with("\0\xff\xff"s), "it is damaged near byte 36");
}

TEST_F(Damage, FilesThatWereJoinedWithCatDoNotPassForTheFirst) {
  for (const std::string& name : make({{"a.mp4", kX264}, {"a.mkv", kX264}, {"a.avi", ""}})) {
    EXPECT_EQ(occurrences(expect_not_whole(contents(name) + contents(name), name).problem, "several files"), 1) << name;
  }
}

TEST_F(Damage, ADownloadIsCheckedLikeAFile) {
  const std::vector<std::string> names = make({{"a.mp4", kX264 + " -movflags faststart"s},
                                               {"a.mkv", kX264},
                                               {"live.mkv", kX264 + " -live 1"s},
                                               {"a.ts", kX264}});
  Child server{{"python3", "-u", "-m", "http.server", "--bind", "127.0.0.1", "0"}, folder / "server"};
  ASSERT_TRUE(eventually([&] { return server.out().find("/)") != std::string::npos; }));
  const std::size_t start = server.out().find("http://");
  const std::string site = server.out().substr(start, server.out().find(')', start) - start);
  for (const std::string& name : names) {
    EXPECT_EQ(read_whole(site + name).size(), kFrames) << name;
    fs::resize_file(name, fs::file_size(name) - 301);
    EXPECT_EQ(occurrences(read({.location = site + name}).problem, "it is cut off at"), 1) << name;
  }
}

TEST_F(Damage, TheVerdictDoesNotDependOnHowTheBytesArrive) {
  std::mt19937 random{1};
  for (const std::string& name : make_chained_files()) {
    const std::string whole = contents(name);
    int flawed = 0;
    for (int round = 0; round < 40; ++round) {
      std::string bytes = whole.substr(0, round % 2 == 0 ? whole.size() : 1 + random() % whole.size());
      for (int i = 0; i < round; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
      cli::StructureCheck check;
      for (std::size_t at = 0, count = 0; at < bytes.size(); at += count) {
        count = 1 + random() % 9000;
        check.feed(at, std::string_view{bytes}.substr(at, count));
      }
      write_bytes("mutant", bytes);
      const std::string verdict = cli::find_flaw("mutant").text;
      EXPECT_EQ(check.judge(bytes.size()).text, verdict) << name << " in round " << round;
      flawed += verdict.empty() ? 0 : 1;
    }
    EXPECT_GE(flawed, 15) << name;
  }
}

TEST_F(Damage, WhatCannotBeReadSaysWhy) {
  encode_h264(clip, "mp4mux", "a.mp4");
  write_bytes("no-index.mp4", contents("a.mp4").substr(0, fs::file_size("a.mp4") / 2));
  make({{"a.apng", "-frames:v 3"}});
  EXPECT_EQ(occurrences(read({.location = "a.apng"}).problem, "animated PNG"), 1);
  write_bytes("empty.mp4", "");
  write_bytes("huge.y4m", "YUV4MPEG2 W20000 H20000 F25:1\nFRAME\n");
  launch("audiotestsrc num-buffers=5 ! avenc_aac ! mp4mux ! filesink location=sound.mp4");
  for (const auto& [name, why] : {std::pair{"no-index.mp4", "cut off"},
                                  {"empty.mp4", "the file is empty"},
                                  {"sound.mp4", "no video"},
                                  {"none.mp4", "No such file"},
                                  {"huge.y4m", "past the limit"},
                                  {".", "holds no images"}}) {
    const Reading reading = read({.location = name});
    EXPECT_TRUE(reading.pictures.empty());
    EXPECT_EQ(occurrences(reading.problem, why), 1) << reading.problem;
  }
}

}  // namespace
}  // namespace rpca::test
