#include "commands/common/overlay.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "io/frames/convert.hpp"

namespace rpca::cli {
namespace {

using Yuv = std::array<double, 3>;

// All are light, for black text.
constexpr Yuv kRegionColour{200, 160, 50};
constexpr Yuv kLineColour{210, 24, 146};
constexpr Yuv kTitleColour{225, 128, 128};
constexpr std::array kTrackColours{Yuv{170, 70, 60},   Yuv{160, 60, 185},  Yuv{150, 180, 200},
                                   Yuv{160, 190, 100}, Yuv{145, 110, 195}, Yuv{205, 115, 80}};
constexpr Yuv kZoneColour{80, 90, 240};
constexpr double kZoneOpacity = 0.4;
constexpr double kInk = 16;

}  // namespace

Overlay::Overlay(io::VideoFrame& picture, const VideoFormat& frames)
    : planes_{io::plane_of(picture.av(), 0), io::plane_of(picture.av(), 1), io::plane_of(picture.av(), 2)},
      scale_{1.0 * planes_[0].cols / frames.width, 1.0 * planes_[0].rows / frames.height},
      font_scale_{std::max(0.35, planes_[0].rows / 1100.0)},
      stroke_{1 + planes_[0].rows / 400} {}

void Overlay::draw_tracks(std::span<const Track> tracks) {
  for (const Track& track : tracks) {
    const Colour& colour = kTrackColours[static_cast<std::size_t>(track.id) % kTrackColours.size()];
    const cv::Point2d first = place({1.0 * track.x, 1.0 * track.y});
    const cv::Point2d last = place({1.0 * track.x + track.width, 1.0 * track.y + track.height});
    draw_outline(std::to_array<cv::Point2d>({first, {last.x, first.y}, last, {first.x, last.y}}), colour);
    draw_label(std::to_string(track.id), first, {0, 1}, colour);
  }
}

void Overlay::draw_site(const Site& site) {
  for (const Shape& region : site.regions()) {
    std::vector<cv::Point2d> corners;
    corners.reserve(region.points.size());
    for (const Point corner : region.points) corners.push_back(place(corner));
    draw_outline(corners, kRegionColour);
    draw_label(region.name, std::ranges::min(corners, {}, &cv::Point2d::y), {0, 1}, kRegionColour);
  }
  for (const Site::Line& line : site.lines()) {
    const std::array ends{place(line.from), place(line.to)};
    draw_outline(ends, kLineColour);
    draw_label(line.name, ends[0], {0.5, 0.5}, kLineColour);
    for (const double sign : {-1, 1})
      draw_arrow((ends[0] + ends[1]) / 2, sign * cv::Point2d{line.normal.x, line.normal.y});
  }
}

void Overlay::draw_zones(const Frame& zones) {
  const ConstFrameView view = zones.view();
  if (!view) return;
  const cv::Mat drawn{planes_[0].size(), CV_8U, const_cast<std::uint8_t*>(view.planes[0]),
                      static_cast<std::size_t>(view.strides[0])};
  for (std::size_t plane = 0; plane < planes_.size(); ++plane) {
    cv::Mat cover;
    cv::resize(drawn, cover, planes_[plane].size(), 0, 0, cv::INTER_NEAREST);
    const cv::Mat tinted = planes_[plane] * (1 - kZoneOpacity) + kZoneColour[plane] * kZoneOpacity;
    tinted.copyTo(planes_[plane], cover > 127);
  }
}

void Overlay::draw_title(const std::string& text) { draw_label(text, {}, {}, kTitleColour); }

void Overlay::draw_outline(std::span<const cv::Point2d> corners, const Colour& colour) {
  const std::vector<cv::Point> points{corners.begin(), corners.end()};
  for (std::size_t plane = 0; plane < planes_.size(); ++plane) {
    // With one fractional bit, the same points serve the chroma planes.
    const int shift = plane == 0 ? 0 : 1;
    cv::polylines(planes_[plane], points, true, colour[plane], std::max(stroke_ >> shift, 1), cv::LINE_8, shift);
  }
}

void Overlay::draw_arrow(cv::Point2d from, cv::Point2d heading) {
  const cv::Point2d along = heading * (12 * font_scale_);
  const cv::Point2d across{-along.y / 2, along.x / 2};
  const cv::Point2d neck = from + 3 * along;
  const cv::Point2d tip = neck + along;
  draw_outline(std::array{from, neck, neck + across, tip, neck - across, neck}, kLineColour);
  const Direction direction = direction_of({heading.x, heading.y});
  constexpr std::array<Point, 4> kAnchors{{{1, 0.5}, {0, 0.5}, {0.5, 1}, {0.5, 0}}};
  const Point anchor = kAnchors.at(static_cast<std::size_t>(direction));
  draw_label(std::string{name(direction)}, tip, {anchor.x, anchor.y}, kLineColour);
}

void Overlay::draw_label(const std::string& text, cv::Point2d at, cv::Point2d anchor, const Colour& colour) {
  constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;
  const int weight = (stroke_ + 1) / 2;
  int descent = 0;
  const cv::Size size = cv::getTextSize(text, kFont, font_scale_, weight, &descent);
  // Even, so that the patch covers whole chroma samples.
  const cv::Size half{size.width / 2 + 2, (size.height + descent) / 2 + 1};
  const auto inside = [](double start, int length, int side) {
    return std::clamp(cvRound(start), 0, std::max(side - length, 0));
  };
  const cv::Point corner{inside(at.x / 2 - anchor.x * half.width, half.width, planes_[1].cols),
                         inside(at.y / 2 - anchor.y * half.height, half.height, planes_[1].rows)};
  for (std::size_t plane = 0; plane < planes_.size(); ++plane) {
    const int factor = plane == 0 ? 2 : 1;
    cv::rectangle(planes_[plane], {corner * factor, half * factor}, colour[plane], cv::FILLED);
  }
  cv::putText(planes_[0], text, corner * 2 + cv::Point{2, size.height + 2}, kFont, font_scale_, kInk, weight,
              cv::LINE_AA);
}

}  // namespace rpca::cli
