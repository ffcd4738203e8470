// Video files that are cut off, damaged or unreadable.
#include "io/feed/feeder.hpp"
#include "video_fixture.hpp"

namespace rpca::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

class Damage : public Video {
 protected:
  static constexpr std::size_t kFrames = 50;
  static constexpr const char* kX264 = "-c:v libx264 -preset veryfast -crf 10 -g 10 -bf 0";
  static constexpr const char* kMpeg2 = "-c:v mpeg2video -q:v 1";

  Damage() { write("in.y4m", render({.fps = 25, .actors = {crossing(0, 2)}}, kFrames)); }

  /// Fails the test unless `bytes` give some frames, and then a line that counts them.
  static Reading expect_not_whole(const std::string& bytes, const std::string& what) {
    write_bytes("broken", bytes);
    const Reading reading = read({.location = "broken"});
    EXPECT_GT(reading.pictures.size(), 10) << what;
    EXPECT_TRUE(reading.problem.starts_with("'broken' is not whole: ")) << what << ": " << reading.problem;
    EXPECT_EQ(occurrences(reading.problem, fmt::format("got {} frames", reading.pictures.size())), 1) << what;
    return reading;
  }

  Child serve() { return {{"python3", "-u", "-m", "http.server", "--bind", "127.0.0.1", "0"}, folder / "server"}; }

  /// The address that a server prints in brackets.
  static std::string site_of(const Child& server) {
    EXPECT_TRUE(eventually([&] { return server.out().find("/)") != std::string::npos; })) << server.err();
    const std::string said = server.out().substr(server.out().find("(http") + 1);
    return said.substr(0, said.find(')'));
  }

  static std::string playlist(const std::string& part) {
    return "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n" + part + "\n#EXT-X-ENDLIST\n";
  }

  static std::string x265(const std::string& keys) {
    return "-c:v libx265 -preset ultrafast -x265-params qp=10:bframes=0:open-gop=0:pools=none:log-level=error:" + keys;
  }

  /// A copy of a transport stream that lacks a packet of each of these frames, the last first.
  static std::string losing(const std::string& name, const std::vector<int>& frames) {
    constexpr std::size_t kBytes = 188;
    std::string bytes = contents(name);
    std::vector<std::size_t> starts;
    for (std::size_t at = 0; at < bytes.size(); at += kBytes) {
      if (bytes.compare(at + 1, 2, "\x41\0"s) == 0) starts.push_back(at);
    }
    for (const int frame : frames) bytes.erase(starts.at(frame) + 2 * kBytes, kBytes);
    write_bytes("lossy.ts", bytes);
    return "lossy.ts";
  }

  static std::string marks(const Pictures& pictures) {
    std::string text;
    for (const io::VideoFrame& picture : pictures) text += picture.damaged ? 'x' : '.';
    return text;
  }

  static std::string cut(const std::string& bytes) { return bytes.substr(0, (bytes.size() * 2 / 3) | 1); }

  static std::string with_hole(std::string bytes, std::size_t count) {
    return bytes.replace(bytes.size() / 2, count, count, '\0');
  }
};

TEST_F(Damage, AFileThatIsCutOffGivesItsGoodFramesAndSaysHowFarItGot) {
  for (const std::string& name : make({{"a.mp4", kX264 + " -movflags faststart"s},
                                       {"fragments.mp4", kX264 + " -movflags frag_keyframe+empty_moov"s},
                                       {"a.mkv", kX264},
                                       {"a.webm", "-c:v libvpx -deadline realtime -b:v 1M"},
                                       {"a.avi", "-c:v mpeg4 -q:v 1"},
                                       {"a.flv", kX264},
                                       {"a.mxf", "-vf scale=256:120 -c:v dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p"},
                                       {"a.mpg", kMpeg2},
                                       {"a.y4m", ""}})) {
    EXPECT_EQ(read_whole(name).size(), kFrames) << name;
    expect_not_whole(cut(contents(name)), name);
  }
}

TEST_F(Damage, AHoleIsReportedWhereTheDecoderObjects) {
  for (const std::string& name :
       make({{"a.mp4", kX264 + " -movflags faststart"s}, {"a.mpg", kMpeg2}, {"a.ts", kX264}, {"a.m2v", kMpeg2}})) {
    const std::string whole = contents(name);
    const Reading reading = expect_not_whole(with_hole(whole, whole.size() / 5), name);
    if (name != "a.m2v") {
      EXPECT_EQ(milliseconds(reading.pictures).back(), 40 * (kFrames - 1)) << name;
    }
  }
}

TEST_F(Damage, AHoleCountsOnlyForARangeThatReachesIt) {
  make({{"a.mp4", kX264}});
  write_bytes("a.mp4", with_hole(contents("a.mp4"), fs::file_size("a.mp4") / 8));
  EXPECT_EQ(read({.location = "a.mp4", .end = 0.1}).problem, "");
  EXPECT_EQ(occurrences(read({.location = "a.mp4", .end = 1.9}).problem, "frames are damaged"), 1);
}

TEST_F(Damage, MatroskaThatLacksALittleOrIsHalfFilledIsNotWhole) {
  make({{"a.webm", "-c:v libvpx -deadline realtime -b:v 1M"}});
  const std::string whole = contents("a.webm");
  EXPECT_EQ(occurrences(expect_not_whole(whole.substr(0, whole.size() - 300), "cut").problem, "cut off at"), 1);
  expect_not_whole(with_hole(whole, whole.size() / 2), "half filled");
}

TEST_F(Damage, ALastFrameThatStaysOrSoundThatGoesOnIsNoMissingEnd) {
  make({{"a.gif", "-frames:v 3 -final_delay 500"}});
  for (const std::string& name : make({{"held.mov", "-c copy"}, {"held.mkv", "-c copy"}}, "a.gif")) {
    EXPECT_EQ(read_whole(name).size(), 3) << name;
  }
  ffmpeg("-i in.y4m -f lavfi -i sine=d=5 -c:v ffv1 -c:a flac a.mkv");
  EXPECT_EQ(read_whole("a.mkv").size(), kFrames);
}

TEST_F(Damage, LostPacketsAreReported) {
  make({{"a.ts", kX264}});
  const std::string lossy = contents("a.ts").erase(fs::file_size("a.ts") / 188 / 2 * 188, 4 * 188);
  expect_not_whole(lossy, "a.ts");
}

TEST_F(Damage, FramesAreMarkedFromALossToTheNextWholeKeyFrame) {
  for (const std::string& name : make({{"h264.ts", kX264 + " -sc_threshold 0"s}, {"h265.ts", x265("keyint=10")}})) {
    EXPECT_EQ(marks(read_whole(name)), std::string(kFrames, '.')) << name;
    // The demuxer flags the packet before.
    EXPECT_EQ(marks(read({.location = losing(name, {20})}).pictures),
              std::string(19, '.') + std::string(11, 'x') + std::string(20, '.'))
        << name;
  }
}

TEST_F(Damage, TheSessionIsToldOfEachMarkedFrame) {
  write("in.y4m", render({.fps = 10}, kFrames));
  make({{"a.ts", x265("keyint=10")}});
  io::Feeder feeder{{.location = losing("a.ts", {30})}, {}};
  std::string unreliable;
  const auto split_all = [&] {
    while (const auto frame = feeder.next()) unreliable += feeder.split(*frame, {}).report.reliable ? '.' : 'x';
  };
  EXPECT_THROW(split_all(), io::DamagedInput);
  // Frame 29 is whole, so only its mark can tell.
  EXPECT_EQ(unreliable.substr(20, 20), std::string(9, '.') + std::string(11, 'x')) << unreliable;
  EXPECT_EQ(unreliable.back(), '.');
}

TEST_F(Damage, NoLossBlindsForGood) {
  // At a frame a second, for 50 s.
  make({{"one-key.ts", x265("keyint=-1")}, {"many-keys.ts", x265("keyint=5")}});
  const auto marked = [](const std::string& name) { return marks(read({.location = name, .frame_rate = 1}).pictures); };
  const std::string once = marked(losing("one-key.ts", {11}));
  EXPECT_EQ(once, std::string(10, '.') + std::string(10, 'x') + std::string(30, '.'));
  const std::string always = marked(losing("many-keys.ts", {45, 40, 35, 30, 25, 20, 15, 10, 5}));
  EXPECT_NEAR(std::ranges::count(always, 'x'), 10, 1) << always;
}

TEST_F(Damage, RecordingsThatWereJoinedWithCatAreOneWholeStream) {
  make({{"a.ts", kX264}});
  write_bytes("joined.ts", contents("a.ts") + contents("a.ts"));
  EXPECT_EQ(milliseconds(read_whole("joined.ts")).back(), 40 * (2 * kFrames - 1));
}

TEST_F(Damage, ADownloadIsCheckedLikeAFileAndAFileIsNeverADownload) {
  const std::vector<std::string> names = make({{"a.mp4", kX264 + " -movflags faststart"s}, {"a.mkv", kX264}});
  make({{"index-last.mp4", "-s 640x480 -c:v libx264 -preset ultrafast -qp 0"}});
  Child server = serve();
  const std::string site = site_of(server);
  for (const std::string& name : names) {
    EXPECT_EQ(read_whole(site + name).size(), kFrames) << name;
    fs::resize_file(name, fs::file_size(name) / 2);
    EXPECT_EQ(occurrences(read({.location = site + name}).problem, "is not whole"), 1) << name;
  }
  // This server cannot send a part of a file.
  EXPECT_EQ(read_whole(site + "index-last.mp4").size(), kFrames);

  // Nothing on the disk makes FFmpeg ask a server.
  write_bytes("list.m3u8", playlist(site + "asked.ts"));
  EXPECT_TRUE(read({.location = "list.m3u8"}).problem.starts_with("cannot read 'list.m3u8'"));
  EXPECT_GT(occurrences(server.err(), "GET /a.mkv"), 0);
  EXPECT_EQ(occurrences(server.err(), "asked"), 0);
}

TEST_F(Damage, AServerWhoseCertificateIsNotTrustedIsAskedForNothing) {
  make({{"a.ts", kX264}});
  ASSERT_EQ(Child({"openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=127.0.0.1", "-keyout",
                   "key", "-out", "certificate"},
                  folder / "log")
                .exit_status(),
            0);
  constexpr const char* kServer = R"python(
import http.server, ssl
server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("certificate", "key")
server.socket = tls.wrap_socket(server.socket, server_side=True)
print(f"(https://127.0.0.1:{server.server_port}/)")
server.serve_forever())python";
  Child secure{{"python3", "-u", "-c", kServer}, folder / "secure"};
  Child plain = serve();
  const std::string video = site_of(secure) + "a.ts";
  write_bytes("list.m3u8", playlist(video));
  EXPECT_EQ(occurrences(read({.location = video}).problem, "certificate is not trusted"), 1);
  EXPECT_TRUE(read({.location = site_of(plain) + "list.m3u8"}).pictures.empty());
  EXPECT_EQ(occurrences(secure.err(), "GET"), 0);

  write_bytes("list.m3u8", playlist(site_of(plain) + "a.ts"));
  EXPECT_EQ(read_whole(site_of(plain) + "list.m3u8").size(), kFrames);
}

TEST_F(Damage, WhatCannotBeReadSaysWhy) {
  make({{"a.mp4", kX264}});
  write_bytes("no-index.mp4", contents("a.mp4").substr(0, fs::file_size("a.mp4") / 2));
  write_bytes("notes.txt", std::string(5000, 'a'));
  write_bytes("empty.mp4", "");
  fs::create_directory("bare");
  write_bytes("huge.y4m", "YUV4MPEG2 W20000 H20 F25:1\nFRAME\n");
  ffmpeg("-f lavfi -i sine=d=0.2 sound.mp4");
  for (const auto& [name, why] : {std::pair{"no-index.mp4", "cut off"},
                                  {"empty.mp4", "the file is empty"},
                                  {"sound.mp4", "no video"},
                                  {"notes.txt", "video"},
                                  {"none.mp4", "No such file"},
                                  {"huge.y4m", "past the limit"},
                                  {"bare", "holds no images or videos"}}) {
    const Reading reading = read({.location = name});
    EXPECT_TRUE(reading.pictures.empty());
    EXPECT_EQ(occurrences(reading.problem, why), 1) << reading.problem;
  }
}

}  // namespace
}  // namespace rpca::test
