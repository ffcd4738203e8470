#include "io/frames/alpha.hpp"

#include <algorithm>
#include <opencv2/core.hpp>
#include <stdexcept>
#include <utility>

#include "io/frames/convert.hpp"

namespace rpca::io {
namespace {

using Twins = std::pair<AVPixelFormat, AVPixelFormat>;
constexpr auto kTwins = std::to_array<Twins>({
    {AV_PIX_FMT_GRAY8, AV_PIX_FMT_YA8},
    {AV_PIX_FMT_GRAY16LE, AV_PIX_FMT_YA16LE},
    {AV_PIX_FMT_GRAY16BE, AV_PIX_FMT_YA16BE},
    {AV_PIX_FMT_RGB24, AV_PIX_FMT_RGBA},
    {AV_PIX_FMT_BGR0, AV_PIX_FMT_BGRA},
    {AV_PIX_FMT_RGB48LE, AV_PIX_FMT_RGBA64LE},
    {AV_PIX_FMT_RGB48BE, AV_PIX_FMT_RGBA64BE},
    {AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUVA420P},
    {AV_PIX_FMT_YUV422P, AV_PIX_FMT_YUVA422P},
    {AV_PIX_FMT_YUV444P, AV_PIX_FMT_YUVA444P},
    {AV_PIX_FMT_YUV420P10LE, AV_PIX_FMT_YUVA420P10LE},
    {AV_PIX_FMT_YUV422P10LE, AV_PIX_FMT_YUVA422P10LE},
    {AV_PIX_FMT_YUV444P10LE, AV_PIX_FMT_YUVA444P10LE},
    {AV_PIX_FMT_YUV444P16LE, AV_PIX_FMT_YUVA444P16LE},
});

}  // namespace

AVPixelFormat with_alpha(AVPixelFormat opaque) {
  const auto* twins = std::ranges::find(kTwins, opaque, &Twins::first);
  if (twins == kTwins.end()) throw std::invalid_argument("this pixel format cannot hold alpha");
  return twins->second;
}

Owned<AVFrame> join_alpha(const VideoFrame& frame, AVPixelFormat opaque, const VideoFrame& alpha) {
  const Owned<AVFrame> colours = to_pixel_format(frame, opaque);
  Owned<AVFrame> joined = allocate_frame(with_alpha(opaque), colours->width, colours->height);
  const AVPixFmtDescriptor& parts = *av_pix_fmt_desc_get(with_alpha(opaque));
  const AVComponentDescriptor& place = parts.comp[parts.nb_components - 1];
  // At 16 bits both bytes of a value are the same, so their order does not matter.
  cv::Mat deep;
  plane_of(alpha.av()).convertTo(deep, place.depth > 8 ? CV_16U : CV_8U, ((1 << place.depth) - 1) / 255.0);
  if (place.plane > 0) {
    for (int plane = 0; plane < place.plane; ++plane) plane_of(*colours, plane).copyTo(plane_of(*joined, plane));
    deep.copyTo(cv::Mat{deep.size(), deep.type(), joined->data[place.plane],
                        static_cast<std::size_t>(joined->linesize[place.plane])});
    return joined;
  }
  const std::vector<cv::Mat> from{plane_of(*colours), deep};
  const int last = from[0].channels();
  std::vector<cv::Mat> to{plane_of(*joined)};
  cv::mixChannels(from, to, last == 1 ? std::vector{0, 0, 1, 1} : std::vector{0, 0, 1, 1, 2, 2, last, 3});
  return joined;
}

}  // namespace rpca::io
