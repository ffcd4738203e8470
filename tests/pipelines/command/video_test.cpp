// Video files of the kinds that people bring, read and written.
#include <fmt/core.h>

#include <algorithm>
#include <opencv2/core.hpp>
#include <random>

#include "media/convert.hpp"
#include "media/normaliser.hpp"
#include "media/pipeline.hpp"
#include "media/writer.hpp"
#include "plate/sampler.hpp"
#include "plugins/picture.hpp"
#include "support/scores.hpp"
#include "video_fixture.hpp"

namespace rpca::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

TEST_F(Video, EveryContainerGivesEveryFrameAtItsTime) {
  for (const char* muxer : {"mp4mux", "matroskamux", "mpegtsmux", "mp4mux fragment-duration=500",
                            "video/x-h264,stream-format=byte-stream", "mpegpsmux"}) {
    encode_h264(clip, muxer, "clip");
    const Pictures pictures = read_whole("clip");
    EXPECT_LT(difference(pictures, clip), 1.5) << muxer;
    EXPECT_EQ(milliseconds(pictures), milliseconds(clip)) << muxer;
  }
}

TEST_F(Video, PhoneVideoComesUpright) {
  encode_h264(clip, "mp4mux", "phone.mp4");
  const std::string quarter_turn = "\0\0\0\0\0\1\0\0\0\0\0\0\xff\xff\0\0\0\0\0\0"s;  // the start of the track's matrix
  std::string bytes = contents("phone.mp4");
  write_bytes("phone.mp4", bytes.replace(bytes.find("tkhd") + 44, quarter_turn.size(), quarter_turn));
  launch("filesrc location=phone.mp4 ! decodebin ! videoflip video-direction=auto ! y4menc ! filesink location=up.y4m");
  const Pictures pictures = read_whole("phone.mp4");
  EXPECT_EQ(pictures.at(0).format().width, 48);
  EXPECT_TRUE(same_pixels(pictures, read_whole("up.y4m")));
}

TEST_F(Video, EveryOrientationTurnsAsVideoflipDoes) {
  for (int method = GST_VIDEO_ORIENTATION_90R; method <= GST_VIDEO_ORIENTATION_UR_LL; ++method) {
    encode({clip[9]}, fmt::format("videoflip video-direction={} ! y4menc ! filesink location=a.y4m", method));
    EXPECT_TRUE(same_pixels({turn(clip[9], static_cast<GstVideoOrientationMethod>(method))}, read_whole("a.y4m")))
        << method;
  }
}

TEST_F(Video, RangeAspectAndFieldOrderSurviveEachFormat) {
  GstVideoInfo info = clip[0].info();
  gst_video_colorimetry_from_string(&info.colorimetry, "1:3:5:1");
  info.par_n = 20;
  info.par_d = 11;
  info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  GST_VIDEO_INFO_FIELD_ORDER(&info) = GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
  Pictures pictures;
  for (const cli::Picture& picture : clip) pictures.push_back(convert(picture, info));
  for (const char* name : {"a.mp4", "a.mov", "a.mkv", "a.y4m"}) {
    write(name, pictures);
    const Pictures back = read_whole(name);
    const GstVideoInfo& kept = back.at(0).info();
    EXPECT_TRUE(back[0].format().full_range) << name;
    EXPECT_NEAR(1.0 * kept.par_n / kept.par_d, 20.0 / 11, 0.02) << name;
    EXPECT_TRUE(GST_VIDEO_INFO_IS_INTERLACED(&kept)) << name;
    EXPECT_EQ(GST_VIDEO_INFO_FIELD_ORDER(&kept), GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST) << name;
    EXPECT_LT(difference(back, clip), 4) << name;
  }
}

TEST_F(Video, UnevenTimesAndHolesAreKept) {
  Pictures pictures = clip;
  for (int i = 10; i < 20; ++i) pictures[i].time = 60 + 0.3 * i;
  for (const char* name : {"a.mp4", "a.mkv", "a.webm"}) {
    write(name, pictures);
    EXPECT_EQ(milliseconds(read_whole(name)), milliseconds(pictures)) << name;
  }
}

TEST_F(Video, RepeatedAndShuffledStampsLoseNoFrameAndShiftNoLaterOne) {
  std::mt19937 random{1};
  const gst::CapsPtr caps{gst_video_info_to_caps(&clip[0].info())};
  cli::Normaliser normaliser{25};
  double last = -1;
  for (int i = 0; i < 500; ++i) {
    const bool glitch = i % 10 >= 3 && i % 10 < 7;
    const gst::BufferPtr frame{gst_buffer_copy(clip[0].buffer())};
    frame->pts = gst_util_uint64_scale(i - (glitch ? random() % 3 : 0), GST_SECOND, 30);
    frame->duration = GST_SECOND / 30;
    const double time =
        normaliser(gst::SamplePtr{gst_sample_new(frame.get(), caps.get(), nullptr, nullptr)}.get()).time;
    EXPECT_GT(time, std::exchange(last, time) + 1e-5) << i;
    if (i % 10 == 0) {
      EXPECT_NEAR(time, i / 30.0, 1e-6) << i;
    }
  }
}

TEST_F(Video, FramesWithoutTimesGetTheFrameRate) {
  encode(clip, "jpegenc quality=95 ! filesink location=bare.mjpeg");
  const Reading reading = read({.location = "bare.mjpeg", .frame_rate = 10});
  EXPECT_EQ(reading.problem, "");
  EXPECT_EQ(milliseconds(reading.pictures), milliseconds(clip));
}

TEST_F(Video, AChangeOfSizeOrFormatLosesNoFrame) {
  const auto* bare = "video/x-h264,stream-format=byte-stream";
  encode_h264(part(clip, 0, 10), bare, "a");
  encode_h264(part(walker("Y42B", 128, 96), 10, 20), bare, "b");
  write_bytes("joined.h264", contents("a") + contents("b"));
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

// One uncompressed frame of 3x2 bytes, top-down.
std::string tiny_avi(const std::string& codec, const std::string& palette, const std::string& pixels) {
  const auto word = [](std::size_t value) { return std::string(reinterpret_cast<const char*>(&value), 4); };
  const auto chunk = [&](const char* id, const std::string& body) { return id + word(body.size()) + body; };
  const auto zeros = [](std::size_t count) { return std::string(count, '\0'); };
  const std::string main = word(100'000) + zeros(12) + word(1) + zeros(4) + word(1) + zeros(28);
  const std::string stream = "vids" + codec + zeros(12) + word(1) + word(10) + zeros(4) + word(1) + zeros(20);
  const std::string bitmap = word(40) + word(3) + word(UINT32_MAX - 1) + word(0x80001) + codec + zeros(20) + palette;
  const std::string header =
      chunk("avih", main) + chunk("LIST", "strl" + chunk("strh", stream) + chunk("strf", bitmap));
  return chunk("RIFF", "AVI " + chunk("LIST", "hdrl" + header) + chunk("LIST", "movi" + chunk("00db", pixels)));
}

TEST_F(Video, UncompressedAviMayHaveUnpaddedRowsOrAPalette) {
  write_bytes("a.avi", tiny_avi("Y800", "", "abcdef"));
  EXPECT_EQ(read_whole("a.avi").at(0).view().row(0, 1)[2], 'f');

  std::string palette(256 * 4, '\0');
  write_bytes("b.avi", tiny_avi(std::string(4, '\0'), palette.replace('f' * 4, 3, "BGR"), "abc.def."));
  EXPECT_EQ(to_image(read_whole("b.avi").at(0)).at<cv::Vec3b>(1, 2), cv::Vec3b('R', 'G', 'B'));
}

TEST_F(Video, NamesStayText) {
  for (const char* name : {"front door (1).mp4", "100%20 %d.mp4", "Bob's \"cam\" ! a=b,c.mp4", "cam#2?.mp4",
                           "Wärmebild-庭.mp4", "12:30:00.mp4", "-cam.mp4", "\xff\n*.mp4"}) {
    write(name, {clip[0]});
    EXPECT_EQ(listing(), name);
    EXPECT_EQ(read_whole(name).size(), 1) << name;
    fs::remove(name);
  }
}

TEST_F(Video, RangesThatMeetShareNoFrameAndLoseNone) {
  const Pictures longer = walker("I420", 64, 48, 80);
  std::mt19937 random{1};
  for (const char* muxer :
       {"mp4mux", "mp4mux fragment-duration=700", "matroskamux", "matroskamux streamable=true", "mpegtsmux"}) {
    encode_h264(longer, muxer, "clip");
    const double cut = static_cast<double>(30 + random() % 40) / 10;
    Pictures joined = read({.location = "clip", .end = cut}).pictures;
    const Reading rest = read({.location = "clip", .start = cut});
    EXPECT_EQ(rest.problem, "") << muxer;
    EXPECT_EQ(rest.pictures.at(0).time, 0);
    joined.insert(joined.end(), rest.pictures.begin(), rest.pictures.end());
    EXPECT_TRUE(same_pixels(joined, read_whole("clip"))) << muxer << " at " << cut;
  }
  EXPECT_EQ(read({.location = "clip", .start = 9}).problem, "cannot read 'clip': it ends at 8.00 s, before --start");
}

TEST_F(Video, ARangeOfVideoWithoutKeyFramesIsWhole) {
  write("a.y4m", walker("I420", 160, 120, 80));
  ffmpeg("-i a.y4m -c:v libx264 -x264-params intra-refresh=1:keyint=20 a.mp4");
  const Reading rest = read({.location = "a.mp4", .start = 5.5});
  EXPECT_EQ(rest.problem, "");
  EXPECT_TRUE(same_pixels(rest.pictures, part(read_whole("a.mp4"), 55, 80)));
}

TEST_F(Video, EveryKindOfPictureInTheManualIsReadAtARealSize) {
  const Pictures pictures = walker("RGB", 161, 121, 1);
  write("a.png", pictures);
  ffmpeg("-i a.png a.bmp a.ppm -lossless 1 a.webp");
  for (const char* name : {"a.bmp", "a.ppm", "a.webp"}) {
    EXPECT_LT(difference(read_whole(name), pictures), 0.01) << name;
    EXPECT_LT(picture_error(gst::load_picture(name, pictures[0].info()), frame_of(pictures[0])).mean, 0.1) << name;
  }
}

TEST_F(Video, APlateOfALongClipTakesShortRunsFromAllOfIt) {
  for (const char* muxer : {"mp4mux", "mpegtsmux"}) {
    launch(fmt::format(
        "videotestsrc num-buffers=2400 ! video/x-raw,format=I420,width=32,height=32,framerate=10/1 ! {} ! {} ! "
        "filesink location=long",
        kH264, muxer));
    const auto input = cli::open_input({.location = "long"});
    cli::PlateSampler sampler{*input, 8};
    Pictures pictures;
    while (const auto picture = sampler.next()) pictures.push_back(*picture);
    ASSERT_GE(pictures.size(), 32) << muxer;
    EXPECT_LE(pictures.size(), 36) << muxer;
    EXPECT_GT(pictures.back().time, 200) << muxer;
    EXPECT_NEAR(pictures[17].time - pictures[16].time, 0.1, 1e-3) << muxer;
  }
}

TEST_F(Video, MatroskaAndY4mAreLosslessAtEveryDepth) {
  for (const char* pixel : {"GRAY8", "GRAY16_LE", "I420", "Y42B", "I420_10LE", "Y444_10LE", "Y444_16LE"}) {
    const Pictures pictures = walker(pixel, 65, 49, 3);
    for (const char* name : {"a.mkv", "a.y4m"}) {
      write(name, pictures);
      EXPECT_TRUE(same_pixels(read_whole(name), pictures)) << pixel << name;
    }
  }
}

TEST_F(Video, FfmpegReadsOurMatroskaExactly) {
  // The large ones are coded in slices.
  for (const Pictures& pictures :
       {walker("Y444_16LE", 65, 49, 2), walker("I420", 802, 602, 1), walker("I420", 803, 603, 1)}) {
    write("a.mkv", pictures);
    ffmpeg("-i a.mkv -strict -1 a.y4m");
    EXPECT_TRUE(same_pixels(read_whole("a.y4m"), pictures)) << pictures[0].format().width;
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
    for (const cli::Picture& picture : pictures) {
      const cv::Mat twelve_bits = to_image(picture) / 16;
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

TEST_F(Video, FfmpegDecodesOurMasksExactly) {
  cv::RNG random{1};
  for (const cv::Size size : {cv::Size{1, 1}, {2, 2}, {33, 7}, {161, 121}, {kMaxSide, 3}}) {
    Pictures masks;
    for (int i = 0; i < 24; ++i) {
      // From empty to full by way of boxes, speckle and any grey.
      cv::Mat mask(size, CV_8U, cv::Scalar{i % 2 * 255.0});
      for (int box = 0; box < i / 2; ++box) {
        const auto corner = [&] {
          return cv::Point{random.uniform(0, size.width + 1), random.uniform(0, size.height + 1)};
        };
        cv::Mat area = mask(cv::Rect{corner(), corner()});
        if (area.empty()) continue;
        random.fill(area, cv::RNG::UNIFORM, 0, 256);
        if (i < 18) area.setTo(255, area >= (i < 10 ? 0 : 200)).setTo(0, area < 255);
      }
      masks.push_back(cli::from_image(mask));
      masks.back().duration = 0.04;
      masks.back().time = 0.04 * i;
    }
    cli::FileClaims claims{true};
    const auto writer = cli::open_mask_writer("m.mkv", claims);
    for (const cli::Picture& mask : masks) writer->write(mask);
    writer->finish(cli::Ending::kComplete);
    EXPECT_TRUE(same_pixels(read_whole("m.mkv"), masks)) << size;
  }
}

TEST_F(Video, Mp4IsAlwaysEven8Bit420) {
  for (const PixelFormat& pixel : pixel_formats()) {
    const Pictures pictures = walker(pixel.name, 64, 48, 2);
    write("a.mp4", pictures);
    const Pictures back = read_whole("a.mp4");
    EXPECT_EQ(back.at(0).format().pixel->name, "I420");
    EXPECT_LT(difference(back, pictures), 4) << pixel.name;
  }
  write("a.mp4", walker("RGB", 65, 49, 2));
  EXPECT_EQ(read_whole("a.mp4").at(1).format().width, 66);
  write("a.mp4", walker("I420", 2, 2, 2));
  EXPECT_EQ(read_whole("a.mp4").at(1).format().width, 16);
}

double sound_length(const std::string& name) {
  const cli::SoundSource source = cli::open_input({.location = name})->sound(0, kForever);
  if (!source) return 0;
  GstClockTime length = 0;
  for (const auto sound = source(); const auto sample = sound->next();) {
    length += GST_BUFFER_DURATION(gst_sample_get_buffer(sample.get()));
  }
  return cli::to_seconds(length);
}

TEST_F(Video, SoundWithWrongStampsOrUnplacedChannelsIsKept) {
  write("in.y4m", clip);
  for (const auto& [options, file] : {std::pair{"-ar 16000 -c:a adpcm_ima_wav", "in.avi"},
                                      {"-ac 4 -c:a pcm_s16le", "in.mov"},
                                      {"-ac 16 -c:a pcm_s16le", "in.mov"}}) {
    ffmpeg(fmt::format("-i in.y4m -f lavfi -i sine=d=2 {} {}", options, file));
    for (const char* name : {"a.mp4", "a.mkv", "a.webm"}) {
      const auto input = cli::open_input({.location = file});
      cli::FileClaims claims{true};
      const auto writer = cli::open_writer(name, claims, input->sound(0, kForever));
      while (const auto picture = input->next()) writer->write(*picture);
      writer->finish(cli::Ending::kComplete);
      EXPECT_NEAR(sound_length(name), 2, 0.2) << options << name;
    }
  }
}

TEST_F(Video, SoundIsKeptAndCutWithTheFrames) {
  launch(fmt::format(
      "matroskamux name=m ! filesink location=in.mkv audiotestsrc num-buffers=40 samplesperbuffer=4410 ! "
      "flacenc ! m. videotestsrc num-buffers=40 ! video/x-raw,format=I420,width=64,height=48,framerate=10/1 ! "
      "{} ! queue ! m.",
      kH264));
  for (const char* name : {"a.mp4", "a.mkv", "a.webm"}) {
    // A whole range of two seconds, and one that is stopped after the first.
    for (const auto& [frames, ending] : {std::pair{20, cli::Ending::kComplete}, {10, cli::Ending::kPartial}}) {
      const auto input = cli::open_input({.location = "in.mkv", .start = 1.5, .end = 3.5});
      cli::FileClaims claims{false};
      const auto writer = cli::open_writer(name, claims, input->sound(0, kForever));
      for (int i = 0; i < frames; ++i) writer->write(input->next().value());
      writer->finish(ending);

      EXPECT_NEAR(sound_length(name), frames / 10.0, ending == cli::Ending::kComplete ? 0.06 : 0.22) << name;
      fs::remove(name);
    }
  }
}

}  // namespace
}  // namespace rpca::test
