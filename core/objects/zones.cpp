#include "rpca/zones.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "image/grid.hpp"
#include "objects/shape_text.hpp"

namespace rpca {
namespace {

// Lets 0.667 + 0.334 pass for 1.
constexpr double kRounding = 0.011;

Zone parse_zone(const ShapeText& source) {
  std::array<double, 4> values{};
  if (std::ranges::count(source.text, ',') != std::ssize(values) - 1) {
    throw source.refusal("is not four numbers x,y,width,height; use a decimal point, and a semicolon between zones");
  }
  for (std::string_view rest = source.text; double& value : values) value = source.read_share(next_field(rest, ","));
  const Zone zone{values[0], values[1], values[2], values[3]};
  if (zone.width == 0 || zone.height == 0) throw source.refusal("has no width or no height");
  if (std::max(zone.x + zone.width, zone.y + zone.height) > 1 + kRounding) {
    throw source.refusal("reaches past the frame; the last two values are a width and a height, not a corner");
  }
  return zone;
}

/// The pixels of a side that are nearest to the span, and at least one.
cv::Range pixels(double start, double length, int side) {
  const int first = std::clamp(cvRound(start * side), 0, side - 1);
  return {first, std::clamp(cvRound((start + length) * side), first + 1, side)};
}

}  // namespace

std::vector<Zone> parse_zones(std::string_view text) {
  std::vector<Zone> zones;
  for (const ShapeText& source : split_shapes("zone", text)) zones.push_back(parse_zone(source));
  return zones;
}

Frame draw_zones(std::span<const Zone> zones, const Frame& picture, const VideoFormat& format) {
  if (zones.empty() && !picture.view()) return {};
  Frame result{format.mask_format()};
  cv::Mat canvas = plane_of(result);
  if (picture.view()) {
    if (picture.format().pixel != result.format().pixel) {
      throw std::invalid_argument(
          fmt::format("a picture of zones must be GRAY8, not {}", picture.format().pixel->name));
    }
    cv::resize(plane_of(picture), canvas, canvas.size(), 0, 0, cv::INTER_AREA);
  }
  for (const Zone& zone : zones) {
    canvas(pixels(zone.y, zone.height, format.height), pixels(zone.x, zone.width, format.width)).setTo(255);
  }
  return result;
}

}  // namespace rpca
