#include "rpca/site.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "video/homography.hpp"

namespace rpca {
namespace {

static_assert(Shape::kMostOfAKind <= std::numeric_limits<Site::RegionSet>::digits);

std::vector<Shape> in_pixels(std::vector<Shape> shapes, const VideoFormat& format) {
  if (!shapes.empty() && (format.width <= 0 || format.height <= 0)) {
    throw std::invalid_argument("regions and lines need the size of the frames");
  }
  for (Shape& shape : shapes) {
    for (Point& point : shape.points) point = {point.x * format.width, point.y * format.height};
  }
  return shapes;
}

std::vector<Shape> moved(std::vector<Shape> shapes, const Homography& map) {
  for (Shape& shape : shapes) {
    for (Point& point : shape.points) {
      const cv::Point2d place = map({point.x, point.y});
      point = {place.x, place.y};
    }
  }
  return shapes;
}

/// A ray from inside meets an odd number of edges.
bool encloses(const std::vector<Point>& corners, Point point) {
  bool inside = false;
  for (Point from = corners.back(); const Point to : corners) {
    if ((from.y > point.y) != (to.y > point.y)) {
      inside ^= point.x < from.x + (to.x - from.x) * (point.y - from.y) / (to.y - from.y);
    }
    from = to;
  }
  return inside;
}

}  // namespace

std::string_view name(Direction direction) {
  constexpr auto kNames = std::to_array<std::string_view>({"left", "right", "up", "down"});
  return kNames.at(static_cast<std::size_t>(direction));
}

Direction direction_of(Point heading) {
  if (std::abs(heading.x) > std::abs(heading.y)) return heading.x < 0 ? Direction::kLeft : Direction::kRight;
  return heading.y < 0 ? Direction::kUp : Direction::kDown;
}

Site::Site(const Settings& settings, const VideoFormat& format)
    : scene_regions_{in_pixels(parse_regions(settings.regions), format)},
      scene_lines_{in_pixels(parse_lines(settings.lines), format)} {
  move(FrameReport{}.scene_to_frame);
}

void Site::move(const std::array<double, 9>& scene_to_frame) {
  if (std::exchange(scene_to_frame_, scene_to_frame) == scene_to_frame) return;
  const Homography map{cv::Matx33d{scene_to_frame.data()}};
  regions_ = moved(scene_regions_, map);
  bounds_.clear();
  lines_.clear();
  for (const Shape& region : regions_) {
    const auto [left, right] = std::ranges::minmax(region.points, {}, &Point::x);
    const auto [top, bottom] = std::ranges::minmax(region.points, {}, &Point::y);
    bounds_.push_back({{left.x, top.y}, {right.x, bottom.y}});
  }
  for (const Shape& line : moved(scene_lines_, map)) {
    const auto [from, to] = std::pair{line.points[0], line.points[1]};
    const double length = std::hypot(to.x - from.x, to.y - from.y);
    lines_.push_back({line.name, from, to, {(from.y - to.y) / length, (to.x - from.x) / length}});
  }
}

Site::RegionSet Site::regions_of(const Track& track) const {
  // Regions are drawn on the ground, and the centroid of someone who stands in one may be well above it.
  const Point foot{track.x + track.width / 2.0, track.y + track.height - 0.5};
  RegionSet set = 0;
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    const auto holds = [&](Point point) {
      const auto& [least, most] = bounds_[i];
      return point.x >= least.x && point.x <= most.x && point.y >= least.y && point.y <= most.y &&
             encloses(regions_[i].points, point);
    };
    if (holds(track.centroid) || holds(foot)) set |= RegionSet{1} << i;
  }
  return set;
}

void Site::add_names(RegionSet set, std::vector<std::string>& names) const {
  for (; set != 0; set &= set - 1) {
    const std::string& name = regions_.at(std::countr_zero(set)).name;
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
}

}  // namespace rpca
