#include "rpca/zones.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "image/grid.hpp"

namespace rpca {
namespace {

// Lets 0.667 + 0.334 pass for 1.
constexpr double kRounding = 0.011;
constexpr std::size_t kQuotedLength = 60;

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

/// Takes the text up to the first of `separators` off `text`.
std::string_view next_field(std::string_view& text, std::string_view separators) {
  const std::string_view field = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return trimmed(field);
}

Zone parse_zone(std::string_view text) {
  const auto refuse = [text](std::string_view why) {
    return std::invalid_argument(fmt::format("zone \"{}\" {}", text.substr(0, kQuotedLength), why));
  };
  std::array<double, 4> values{};
  if (std::ranges::count(text, ',') != std::ssize(values) - 1) {
    throw refuse("is not four numbers x,y,width,height; use a decimal point, and a semicolon between zones");
  }
  for (std::string_view rest = text; double& value : values) {
    const std::string_view field = next_field(rest, ",");
    const auto [end, error] = std::from_chars(field.begin(), field.end(), value);
    if (error != std::errc{} || end != field.end() || !std::isfinite(value)) {
      throw refuse("has a value that is not a number");
    }
    if (value < 0 || value > 1) throw refuse("has a value outside 0..1; give shares of the frame, not pixels");
  }
  const Zone zone{values[0], values[1], values[2], values[3]};
  if (zone.width == 0 || zone.height == 0) throw refuse("has no width or no height");
  if (std::max(zone.x + zone.width, zone.y + zone.height) > 1 + kRounding) {
    throw refuse("reaches past the frame; the last two values are a width and a height, not a corner");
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
  while (!text.empty()) {
    if (const std::string_view field = next_field(text, ";\n"); !field.empty()) zones.push_back(parse_zone(field));
  }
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
