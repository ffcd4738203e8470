#include "commands/common/preview.hpp"

#include <algorithm>
#include <array>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "commands/common/input.hpp"
#include "commands/common/overlay.hpp"
#include "io/frames/convert.hpp"
#include "rpca/zones.hpp"

namespace rpca::cli {
namespace {

constexpr int kMostTilePixels = 960 * 576;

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

io::VideoFrame Preview::compose(const io::VideoFrame& original, const io::VideoFrame& background,
                                const io::VideoFrame& foreground, const io::VideoFrame& mask,
                                const Session::Result& result) {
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
    io::VideoFrame tile = convert(shrunk(*tiles[i].first, width, height), layout.resized(width, height));
    Overlay overlay{tile, format};
    if (tiles[i].first == &original) {
      overlay.draw_zones(zones_for(tile.info()));
      overlay.draw_site(result.site);
      overlay.draw_tracks(result.report.tracks);
    }
    overlay.draw_title(tiles[i].second);
    const auto place = [&](int plane) {
      const cv::Size size = io::plane_of(tile.av(), plane).size();
      return io::plane_of(canvas.av(), plane)({cv::Point{i % 2 * size.width, i / 2 * size.height}, size});
    };
    for (int plane = 0; plane < 3; ++plane) io::plane_of(tile.av(), plane).copyTo(place(plane));
  }
  return canvas;
}

const Frame& Preview::zones_for(const io::FrameInfo& tile) {
  if (std::exchange(tile_format_, tile.format) == tile.format) return zones_;
  const io::FrameInfo grey = tile.as("GRAY8");
  const std::string& path = settings_.zones_picture;
  const Frame picture = path.empty() ? Frame{} : Frame{grey.format, read_picture(path, grey).view()};
  zones_ = draw_zones(parse_zones(settings_.zones), picture, tile.format);
  return zones_;
}

}  // namespace rpca::cli
