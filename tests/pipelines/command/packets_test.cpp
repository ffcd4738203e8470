// What the reader hands on for recording by copy.
#include <algorithm>

#include "io/feed/feeder.hpp"
#include "io/read/decoder.hpp"
#include "video_fixture.hpp"

namespace rpca::test {
namespace {

using namespace std::string_literals;

class Packets : public Video {
 protected:
  Pictures read_with_packets(io::ReadOptions options) {
    video.clear();
    sound.clear();
    options.on_packet = [this](const io::Packet& packet) { (packet.is_sound() ? sound : video).push_back(packet); };
    const Reading reading = read(options);
    EXPECT_EQ(reading.problem, "");
    return reading.pictures;
  }

  /// What a player makes of the packets alone.
  [[nodiscard]] Pictures replay() const {
    io::Decoder decoder{*video.at(0).codec, AV_TIME_BASE_Q};
    Pictures pictures;
    for (std::size_t i = 0; i <= video.size(); ++i) {
      decoder.send(i < video.size() ? video[i].bytes.get() : nullptr, static_cast<std::int64_t>(i));
      while (io::Owned<AVFrame> frame = decoder.receive()) {
        const double time = video.at(io::packet_number(*frame)).time;
        pictures.emplace_back(decoder.to_video_frame(std::move(frame))).time = time;
      }
    }
    return pictures;
  }

  std::vector<io::Packet> video;
  std::vector<io::Packet> sound;
};

TEST_F(Packets, PlayAsTheFileDoesWhateverTimesItStates) {
  const std::string reordered = kH264 + " -b_strategy 0"s;
  for (const std::string& name : make({{"a.mp4", reordered},
                                       {"a.mkv", reordered},
                                       {"a.ts", reordered},
                                       {"a.avi", reordered},
                                       {"a.h264", reordered},
                                       {"a.mpg", "-c:v mpeg2video -bf 2 -r 25"},
                                       {"a.webm", "-c:v libvpx-vp9 -deadline realtime"},
                                       {"jpeg.avi", "-c:v mjpeg"}})) {
    for (const double rate : {0.0, 2.0}) {
      SCOPED_TRACE(fmt::format("{} at {}", name, rate));
      const Pictures frames = read_with_packets({.location = name, .frame_rate = rate});
      ASSERT_EQ(video.size(), frames.size());
      EXPECT_TRUE(same_pixels(replay(), frames));
      EXPECT_EQ(milliseconds(replay()), milliseconds(frames));
      for (std::size_t i = 0; i < video.size(); ++i) {
        EXPECT_EQ(video[i].codec, video[0].codec);
        EXPECT_LE(video[i].decode_time, video[i].time);
        EXPECT_GT(i == 0 ? 1 : video[i].decode_time - video[i - 1].decode_time, 0.03);
      }
      EXPECT_EQ(video[0].codec->width, 64);
    }
  }
  read_with_packets({.location = "in.y4m"});
  EXPECT_TRUE(video.empty());
}

TEST_F(Packets, SoundComesOnTheSameClockIfItIsAskedFor) {
  ffmpeg("-i in.y4m -itsoffset 0.5 -f lavfi -i sine=d=1 -c:a aac "s + kH264 + " a.ts");
  read_with_packets({.location = "a.ts"});
  EXPECT_TRUE(sound.empty());
  read_with_packets({.location = "a.ts", .sound_packets = true});
  ASSERT_FALSE(sound.empty());
  EXPECT_EQ(sound[0].codec->codec_id, AV_CODEC_ID_AAC);
  EXPECT_NEAR(sound.front().time, 0.5, 0.05);
  EXPECT_NEAR(sound.back().time + sound.back().duration, 1.5, 0.05);

  make({{"raw.nut", "-c:v rawvideo -c:a pcm_s16le"}}, "a.ts");
  read_with_packets({.location = "raw.nut", .sound_packets = true});
  EXPECT_TRUE(video.empty());
  EXPECT_FALSE(sound.empty());
}

TEST_F(Packets, ComeWithTheirFramesWhileTheFeederReadsAheadToLearn) {
  write("long.y4m", walker("I420", 64, 48, 80));
  make({{"a.mp4", kH264}}, "long.y4m");
  io::Feeder feeder{
      {.location = "a.mp4", .start = 3.5, .on_packet = [&](const auto& packet) { video.push_back(packet); }}, {}};
  EXPECT_TRUE(video.empty());
  while (const auto frame = feeder.next()) {
    EXPECT_NEAR(video.back().time, frame->time + 3.5, 0.45);
    feeder.split(*frame, {});
  }
  EXPECT_TRUE(video.at(0).is_key());
  EXPECT_NEAR(video.at(0).time, 3, 1e-6);
  EXPECT_EQ(video.size(), 50);
}

TEST_F(Packets, OneThreadGivesTheSameFrames) {
  make({{"a.mp4", kH264}});
  const Pictures alone = read({.location = "a.mp4", .start = 1.5, .threads = 1}).pictures;
  EXPECT_TRUE(same_pixels(alone, part(read_whole("a.mp4"), 15, 20)));
}

}  // namespace
}  // namespace rpca::test
