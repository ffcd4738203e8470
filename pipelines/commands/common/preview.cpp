#include "commands/common/preview.hpp"

#include <algorithm>
#include <array>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "io/frames/convert.hpp"

namespace rpca::cli {
namespace {

constexpr int kMostTilePixels = 960 * 576;

void label(const cv::Mat& luma, const char* text) {
  const double scale = std::max(0.35, luma.rows / 800.0);
  const cv::Point corner{static_cast<int>(12 * scale), static_cast<int>(32 * scale)};
  cv::putText(luma, text, corner, cv::FONT_HERSHEY_SIMPLEX, scale, 16, 3, cv::LINE_AA);
  cv::putText(luma, text, corner, cv::FONT_HERSHEY_SIMPLEX, scale, 235, 1, cv::LINE_AA);
}

// Several times quicker than swscale, where a side shrinks by a whole factor.
io::VideoFrame shrunk(const io::VideoFrame& frame, int width, int height) {
  const io::VideoFrame large = frame.info().is(ColourModel::kYuv) ? convert(frame, frame.info().planar()) : frame;
  io::VideoFrame small{large.info().resized(width, height)};
  for (int plane = 0; plane < large.format().pixel->plane_count(); ++plane) {
    const cv::Mat to = io::plane_of(small.av(), plane);
    cv::resize(io::plane_of(large.av(), plane), to, to.size(), 0, 0, cv::INTER_AREA);
  }
  return small;
}

}  // namespace

io::VideoFrame compose_preview(const io::VideoFrame& original, const io::VideoFrame& background,
                               const io::VideoFrame& foreground, const io::VideoFrame& mask) {
  const VideoFormat& format = original.format();
  int shrink = 1;
  while ((format.width / shrink) * (format.height / shrink) > kMostTilePixels) ++shrink;
  const int width = (std::max(format.width / shrink, 1) + 1) / 2 * 2;
  const int height = (std::max(format.height / shrink, 1) + 1) / 2 * 2;
  io::FrameInfo layout = original.info().as("I420").resized(2 * width, 2 * height);
  layout.fields = AV_FIELD_PROGRESSIVE;

  io::VideoFrame canvas = original.sibling(layout);
  const std::array tiles{std::pair{&original, "original"}, std::pair{&background, "background"},
                         std::pair{&foreground, "foreground"}, std::pair{&mask, "mask"}};
  for (int i = 0; i < 4; ++i) {
    const io::VideoFrame tile = convert(shrunk(*tiles[i].first, width, height), layout.resized(width, height));
    const auto place = [&](int plane) {
      const cv::Size size = io::plane_of(tile.av(), plane).size();
      return io::plane_of(canvas.av(), plane)({cv::Point{i % 2 * size.width, i / 2 * size.height}, size});
    };
    for (int plane = 0; plane < 3; ++plane) io::plane_of(tile.av(), plane).copyTo(place(plane));
    label(place(0), tiles[i].second);
  }
  return canvas;
}

}  // namespace rpca::cli
