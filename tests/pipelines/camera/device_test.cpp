// A V4L2 camera, played by a file: FFmpeg maps its bytes as the frames, and this program answers for the driver.
#include <linux/videodev2.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <fstream>
#include <thread>

#include "io/read/reader.hpp"
#include "watch/rig.hpp"

namespace rpca::test {
namespace {

constexpr unsigned kWidest = 320;

/// It has only YUYV, in any size up to 320x240 and at any rate.
struct Driver {
  v4l2_pix_format format{};
  v4l2_fract interval{1, 30};
  unsigned frames = 0;

  /// 0, or an errno.
  int answer(unsigned request, void* data) {
    auto* buffer = static_cast<v4l2_buffer*>(data);
    switch (request) {
      case VIDIOC_QUERYCAP:
        static_cast<v4l2_capability*>(data)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
        return 0;
      case VIDIOC_S_FMT:
        resize(static_cast<v4l2_format*>(data)->fmt.pix.width, static_cast<v4l2_format*>(data)->fmt.pix.height);
        [[fallthrough]];
      case VIDIOC_G_FMT:
        static_cast<v4l2_format*>(data)->fmt.pix = format;
        return 0;
      case VIDIOC_S_PARM:
        interval = static_cast<v4l2_streamparm*>(data)->parm.capture.timeperframe;
        [[fallthrough]];
      case VIDIOC_G_PARM:
        static_cast<v4l2_streamparm*>(data)->parm.capture = {V4L2_CAP_TIMEPERFRAME, 0, interval, 0, 0, {}};
        return 0;
      case VIDIOC_REQBUFS:
        static_cast<v4l2_requestbuffers*>(data)->count = 2;
        return 0;
      case VIDIOC_DQBUF:
        take_picture(*buffer);
        [[fallthrough]];
      case VIDIOC_QUERYBUF:
        buffer->length = buffer->bytesused = format.sizeimage;
        return 0;
      case VIDIOC_G_STD:
        return ENODATA;
      default:
        return 0;
    }
  }

  void resize(unsigned width, unsigned height) {
    format.width = std::min(width, kWidest);
    format.height = std::min(height, kWidest * 3 / 4);
    format.pixelformat = V4L2_PIX_FMT_YUYV;
    format.field = V4L2_FIELD_NONE;
    format.bytesperline = 2 * format.width;
    format.sizeimage = format.bytesperline * format.height;
  }

  void take_picture(v4l2_buffer& buffer) {
    const std::int64_t step = std::int64_t{1'000'000} * interval.numerator / interval.denominator;
    std::this_thread::sleep_for(std::chrono::microseconds{step});
    buffer.index = ++frames % 2;
    buffer.timestamp = {frames * step / 1'000'000, frames * step % 1'000'000};
  }
};

Driver driver;

using Device = WithFolder;

TEST_F(Device, IsAskedForTheSizeAndTheRate) {
  std::ofstream{folder / "video0"} << std::string(std::size_t{2} * kWidest * kWidest, 'x');
  std::string warning;
  const auto second_frame = [&](int width, int height, double rate) {
    driver = {};
    driver.resize(64, 48);
    const auto reader = io::open_reader({.location = "v4l2://" + (folder / "video0").string(),
                                         .frame_rate = rate,
                                         .width = width,
                                         .height = height,
                                         .warn = [&](const std::string& text) { warning = text; }});
    EXPECT_TRUE(reader->next());
    return reader->next().value();
  };
  EXPECT_EQ(second_frame(0, 0, 0).format().width, 64);
  const io::VideoFrame asked = second_frame(160, 120, 12.5);
  EXPECT_EQ(asked.format().width, 160);
  EXPECT_EQ(asked.format().height, 120);
  EXPECT_NEAR(asked.time, 0.08, 1e-3);
  EXPECT_EQ(warning, "");
  EXPECT_EQ(second_frame(1280, 720, 0).format().width, kWidest);
  EXPECT_EQ(occurrences(warning, "320x240, which is the nearest"), 1) << warning;
}

}  // namespace
}  // namespace rpca::test

// NOLINTNEXTLINE(cert-dcl50-cpp, google-runtime-int): the C library's own signature
extern "C" int ioctl(int descriptor, unsigned long request, ...) noexcept {
  va_list rest;
  va_start(rest, request);
  void* data = va_arg(rest, void*);
  va_end(rest);
  if (_IOC_TYPE(request) != 'V') return static_cast<int>(syscall(SYS_ioctl, descriptor, request, data));
  errno = rpca::test::driver.answer(static_cast<unsigned>(request), data);
  return errno == 0 ? 0 : -1;
}
