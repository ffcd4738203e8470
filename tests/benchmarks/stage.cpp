#include "stage.hpp"

#include <fmt/core.h>

#include <opencv2/core.hpp>
#include <random>
#include <stdexcept>

namespace rpca::bench {
namespace {

constexpr int kSurrounds = 12;
constexpr double kSurroundNoise = 1.5;

// A third of the way in. It is even, for subsampled colour, but no multiple of 4, so that no grid gains by it.
int inset_offset(int spare) { return std::min(spare / 3 / 4 * 4 + 2, spare / 2 * 2); }

cv::Mat1b bytes_of(const VideoFormat& format, ConstFrameView pixels, int plane) {
  return {format.plane_rows(plane), format.plane_row_bytes(plane), const_cast<std::uint8_t*>(pixels.planes[plane]),
          static_cast<std::size_t>(pixels.strides[plane])};
}

// Where an even `corner` lies in a plane, in bytes and rows.
cv::Point corner_in(const PixelFormat& pixel, int plane, cv::Point corner) {
  const VideoFormat before{&pixel, corner.x, corner.y};
  return {before.plane_row_bytes(plane), before.plane_rows(plane)};
}

template <class Byte>
BasicFrameView<Byte> from_corner(const PixelFormat& pixel, BasicFrameView<Byte> pixels, cv::Point corner) {
  for (int plane = 0; plane < pixel.plane_count(); ++plane) {
    const cv::Point at = corner_in(pixel, plane, corner);
    pixels.planes[plane] = pixels.row(plane, at.y) + at.x;
  }
  return pixels;
}

}  // namespace

Stage::Stage(const Video& video, cv::Size size) : video_{video}, info_{video[0].info()} {
  if (size.empty()) return;
  const VideoFormat& own = video[0].format();
  if (size.width < own.width || size.height < own.height) {
    throw std::invalid_argument(
        fmt::format("a clip of {}x{} does not fit in {}x{}", own.width, own.height, size.width, size.height));
  }
  if (own.pixel->bits != 8 || own.pixel->plane_count() != own.pixel->component_count()) {
    throw std::invalid_argument(fmt::format("a clip to inset must be planar 8-bit video, not {}", own.pixel->name));
  }
  info_.format.width = size.width;
  info_.format.height = size.height;
  corner_ = {inset_offset(size.width - own.width), inset_offset(size.height - own.height)};
  for (int seed = 1; seed <= kSurrounds; ++seed) surrounds_.push_back(make_surround(seed));
}

io::VideoFrame Stage::make_surround(std::uint64_t seed) const {
  io::VideoFrame surround{info_};
  cv::RNG random{seed};
  for (int plane = 0; plane < info_.format.pixel->plane_count(); ++plane) {
    const cv::Mat1b first = bytes_of(video_[0].format(), video_[0].view(), plane);
    cv::Mat1b whole = bytes_of(info_.format, surround.view(), plane);
    const cv::Point at = corner_in(*info_.format.pixel, plane, corner_);
    cv::Mat1b mirrored;
    cv::copyMakeBorder(first, mirrored, at.y, whole.rows - first.rows - at.y, at.x, whole.cols - first.cols - at.x,
                       cv::BORDER_REFLECT);
    cv::Mat1f noise{whole.size()};
    random.fill(noise, cv::RNG::NORMAL, 0, kSurroundNoise);
    cv::add(mirrored, noise, whole, cv::noArray(), CV_8U);
  }
  return surround;
}

io::VideoFrame Stage::frame(std::size_t index) const {
  const io::VideoFrame& own = video_[index];
  if (surrounds_.empty()) return own;
  io::VideoFrame whole = own.sibling(info_);
  // In turn, they would give the noise a period; and a frame must be the same each time that it is asked for.
  std::mt19937 random{static_cast<std::uint32_t>(index)};
  copy_frame(info_.format, surrounds_[random() % surrounds_.size()].view(), whole.pixels());
  copy_frame(own.format(), own.view(), from_corner(*own.format().pixel, whole.pixels(), corner_));
  return whole;
}

Frame Stage::crop(const Frame& picture) const {
  if (!picture.view()) return {};
  VideoFormat part = picture.format();
  part.width = video_[0].format().width;
  part.height = video_[0].format().height;
  return {part, from_corner(*part.pixel, picture.view(), corner_)};
}

}  // namespace rpca::bench
