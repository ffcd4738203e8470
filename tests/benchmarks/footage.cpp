#include "footage.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "io/frames/convert.hpp"
#include "io/read/reader.hpp"

namespace rpca::bench {
namespace {

constexpr double kSensorNoise = 2;

/// Gaussian noise for 8-bit planes. Each row takes a random stretch of one table, which is quick enough for 4K.
class Noise {
 public:
  explicit Noise(double deviation) {
    cv::Mat1f values(1, 16 * kMaxSide);
    random_.fill(values, cv::RNG::NORMAL, 0, deviation);
    values.convertTo(up_, CV_8U);
    values.convertTo(down_, CV_8U, -1);
  }

  void add_to(const cv::Mat& plane) {
    for (int y = 0; y < plane.rows; ++y) {
      const cv::Rect stretch{random_.uniform(0, up_.cols - plane.cols), 0, plane.cols, 1};
      plane.row(y) += up_(stretch);
      plane.row(y) -= down_(stretch);
    }
  }

 private:
  cv::RNG random_;
  cv::Mat up_;
  cv::Mat down_;
};

cv::Mat plane_of(const VideoFormat& format, ConstFrameView pixels, int plane) {
  return {format.plane_rows(plane), format.plane_row_bytes(plane), CV_8U,
          const_cast<std::uint8_t*>(pixels.planes[plane]), static_cast<std::size_t>(pixels.strides[plane])};
}

io::VideoFrame as_pixel_format(const io::VideoFrame& picture, std::string_view name) {
  return convert(picture, picture.info().as(name));
}

}  // namespace

Footage::Footage(const std::filesystem::path& file, int frames) {
  const auto input = io::open_reader({.location = file});
  std::optional<io::VideoFrame> picture = input->next();
  const double start = (input->facts().duration - frames * picture->duration) / 2;
  if (start > 0) input->skip_to(start);
  for (; picture && std::ssize(frames_) < frames; picture = input->next()) {
    if (!(picture->time < start)) frames_.push_back(as_pixel_format(*picture, "I420"));
  }
  if (frames_.size() < 2) throw std::runtime_error(file.string() + " is too short to time anything on");
}

Footage Footage::scaled(cv::Size size) const {
  const VideoFormat& from = frames_[0].format();
  const VideoFormat to{from.pixel, size.width, size.height, from.full_range};
  const bool larger = size.area() > from.width * from.height;
  Noise luma_noise{kSensorNoise};
  Noise chroma_noise{kSensorNoise / 2};
  Video video;
  for (const io::VideoFrame& picture : frames_) {
    io::VideoFrame& result = video.emplace_back(io::FrameInfo{to});
    for (int plane = 0; plane < 3; ++plane) {
      cv::Mat pixels = plane_of(to, result.pixels(), plane);
      cv::resize(plane_of(from, picture.view(), plane), pixels, pixels.size());
      if (larger) (plane == 0 ? luma_noise : chroma_noise).add_to(pixels);
    }
  }
  return Footage{std::move(video)};
}

Footage Footage::converted(const PixelFormat& pixel, int frames) const {
  Video video;
  for (int i = 0; i < std::min<int>(frames, frames_.size()); ++i) {
    video.push_back(as_pixel_format(frames_[i], pixel.name));
  }
  return Footage{std::move(video)};
}

const io::VideoFrame& Footage::operator[](int index) const {
  const int last = std::ssize(frames_) - 1;
  return frames_[last - std::abs(index % (2 * last) - last)];
}

}  // namespace rpca::bench
