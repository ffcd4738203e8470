#include "split/preview.hpp"

#include <algorithm>
#include <array>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "media/convert.hpp"

namespace rpca::cli {
namespace {

constexpr int kMostTilePixels = 960 * 576;

void label(Picture& canvas, const GstVideoRectangle& tile, const char* text) {
  const FrameView view = canvas.pixels();
  cv::Mat luma(tile.h, tile.w, CV_8U, view.row(0, tile.y) + tile.x, view.strides[0]);
  const double scale = std::max(0.35, tile.h / 800.0);
  const cv::Point corner{static_cast<int>(12 * scale), static_cast<int>(32 * scale)};
  cv::putText(luma, text, corner, cv::FONT_HERSHEY_SIMPLEX, scale, 16, 3, cv::LINE_AA);
  cv::putText(luma, text, corner, cv::FONT_HERSHEY_SIMPLEX, scale, 235, 1, cv::LINE_AA);
}

}  // namespace

Picture compose_preview(const Picture& original, const Picture& background, const Picture& foreground,
                        const Picture& mask) {
  const GstVideoInfo& info = original.info();
  int shrink = 1;
  while ((info.width / shrink) * (info.height / shrink) > kMostTilePixels) ++shrink;
  const int width = GST_ROUND_UP_2(std::max(info.width / shrink, 1));
  const int height = GST_ROUND_UP_2(std::max(info.height / shrink, 1));
  GstVideoInfo layout = reformat(info, GST_VIDEO_FORMAT_I420, 2 * width, 2 * height);
  layout.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;

  Picture canvas = original.sibling(layout);
  const std::array tiles{std::pair{&original, "original"}, std::pair{&background, "background"},
                         std::pair{&foreground, "foreground"}, std::pair{&mask, "mask"}};
  for (int i = 0; i < 4; ++i) {
    const GstVideoRectangle tile{i % 2 * width, i / 2 * height, width, height};
    draw(*tiles[i].first, canvas, tile);
    label(canvas, tile, tiles[i].second);
  }
  return canvas;
}

}  // namespace rpca::cli
