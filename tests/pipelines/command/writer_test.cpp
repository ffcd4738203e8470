// What is written, read back by the project's reader and by other programs.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "io/frames/convert.hpp"
#include "video_fixture.hpp"

namespace rpca::test {
namespace {

using Writing = Video;

TEST_F(Writing, RangeAspectAndFieldOrderSurviveEachFormat) {
  io::FrameInfo info = clip[0].info();
  info.format.full_range = true;
  info.matrix = AVCOL_SPC_BT709;
  info.aspect = {20, 11};
  info.fields = AV_FIELD_TT;
  Pictures pictures;
  for (const io::VideoFrame& picture : clip) pictures.push_back(convert(picture, info));
  for (const char* name : {"a.mp4", "a.mov", "a.mkv", "a.y4m"}) {
    write(name, pictures);
    const Pictures back = read_whole(name);
    const io::FrameInfo& kept = back.at(0).info();
    EXPECT_TRUE(back[0].format().full_range) << name;
    EXPECT_NEAR(av_q2d(kept.aspect), 20.0 / 11, 0.02) << name;
    EXPECT_EQ(kept.fields, AV_FIELD_TT) << name;
    EXPECT_EQ(kept.matrix, name == std::string{"a.y4m"} ? AVCOL_SPC_UNSPECIFIED : AVCOL_SPC_BT709) << name;
    EXPECT_LT(difference(back, pictures), 4) << name;
  }
}

TEST_F(Writing, UnevenTimesAndHolesAreKept) {
  Pictures pictures = clip;
  for (int i = 10; i < 20; ++i) pictures[i].time = 60 + 0.3 * i;
  for (const char* name : {"a.mp4", "a.mkv", "a.webm"}) {
    write(name, pictures);
    EXPECT_EQ(milliseconds(read_whole(name)), milliseconds(pictures)) << name;
  }
}

TEST_F(Writing, MatroskaAndY4mAreLosslessAtEveryDepth) {
  for (const char* pixel : {"GRAY8", "GRAY16_LE", "I420", "Y42B", "I420_10LE", "Y444_10LE", "Y444_16LE"}) {
    const Pictures pictures = walker(pixel, pixel == std::string{"I420_10LE"} ? 64 : 65, 49, 3);
    for (const char* name : {"a.mkv", "a.y4m"}) {
      write(name, pictures);
      EXPECT_TRUE(same_pixels(read_whole(name), pictures)) << pixel << name;
    }
  }
  const Pictures odd = walker("I420_10LE", 65, 49, 3);
  write("a.y4m", odd);
  EXPECT_LT(difference(read_whole("a.y4m"), odd), 0.1);
}

TEST_F(Writing, FfmpegReadsOurMatroskaExactly) {
  // The large ones are coded in slices.
  for (const Pictures& pictures :
       {walker("Y444_16LE", 65, 49, 2), walker("I420", 802, 602, 1), walker("I420", 803, 603, 1)}) {
    write("a.mkv", pictures);
    ffmpeg("-i a.mkv -strict -1 a.y4m");
    EXPECT_TRUE(same_pixels(read_whole("a.y4m"), pictures)) << pictures[0].format().width;
  }
}

TEST_F(Writing, FfmpegDecodesOurMasksExactly) {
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
      masks.emplace_back(io::FrameInfo{{&pixel_format("GRAY8"), size.width, size.height, true}});
      mask.copyTo(io::plane_of(masks.back().av()));
      masks.back().duration = 0.04;
      masks.back().time = 0.04 * i;
    }
    write("m.mkv", masks, io::Content::kMask);
    EXPECT_TRUE(same_pixels(read_whole("m.mkv"), masks)) << size;
  }
}

TEST_F(Writing, Mp4IsAlwaysEven8Bit420) {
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

TEST_F(Writing, AColourComesBackThroughFfmpegAndOurReaderAtAnySize) {
  const cv::Scalar green{32, 192, 64};
  for (const cv::Size size : {cv::Size{64, 48}, {64, 720}}) {
    io::VideoFrame picture{io::FrameInfo{{&pixel_format("RGB"), size.width, size.height, true}}};
    io::plane_of(picture.av()) = green;
    picture.duration = 0.04;
    for (const char* name : {"a.y4m", "a.webm", "a.mp4", "a.mkv", "a.jpg"}) {
      write(name, {picture});
      ffmpeg(fmt::format("-i {} -sws_flags accurate_rnd+full_chroma_int theirs.ppm", name));
      for (const char* seen : {name, "theirs.ppm"}) {
        EXPECT_LE(cv::norm(cv::mean(to_image(read_whole(seen).at(0))) - green, cv::NORM_INF), 2)
            << name << seen << size;
      }
    }
  }
}

TEST_F(Writing, GStreamerPlaysOurMatroska) {
  write("a.mkv", clip);
  EXPECT_EQ(play("a.mkv").frames, 20);
  write("a.mkv", walker("GRAY8"), io::Content::kMask);
  EXPECT_EQ(play("a.mkv").frames, 20);
}

TEST_F(Writing, ALiveFileIsWholeWhereverTheDiskFillsUp) {
  const Pictures frames = walker("I420", 64, 48, 45);
  const auto write_up_to = [&](rlim_t bytes) {
    const int descriptor = open("a.mp4", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{std::min(bytes, usual.rlim_max), usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tight);
    bool failed = false;
    try {
      io::Writer writer{descriptor, {.extension = ".mp4", .live = true}};
      for (const io::VideoFrame& frame : frames) writer.write(frame);
      writer.finish();
    } catch (const std::runtime_error&) {
      failed = true;
    }
    setrlimit(RLIMIT_FSIZE, &usual);
    close(descriptor);
    return failed;
  };
  std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_FALSE(write_up_to(RLIM_INFINITY));
  const std::string whole = contents("a.mp4");
  const std::size_t second_piece = whole.find("moof", whole.find("moof") + 1);
  for (std::size_t bytes = second_piece; bytes < second_piece + 300; bytes += 40) {
    EXPECT_TRUE(write_up_to(bytes));
    EXPECT_EQ(read_whole("a.mp4").size(), 10) << bytes;
  }
}

}  // namespace
}  // namespace rpca::test
