#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "objects/shape_text.hpp"
#include "rpca/site.hpp"
#include "rpca/text.hpp"

namespace rpca {
namespace {

/// Twice the area of the triangle, with a sign that tells which way it turns at `b`. 0 within rounding errors.
double turn_at(Point a, Point b, Point c) {
  const double area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  return std::abs(area) < 1e-12 ? 0 : area;
}

bool crosses_itself(const std::vector<Point>& corners) {
  for (std::size_t i = 0; i < corners.size(); ++i) {
    for (std::size_t j = i + 2; j < corners.size(); ++j) {
      const auto [a, b] = std::pair{corners[i], corners[i + 1]};
      const auto [c, d] = std::pair{corners[j], corners[(j + 1) % corners.size()]};
      if (turn_at(a, b, c) * turn_at(a, b, d) < 0 && turn_at(c, d, a) * turn_at(c, d, b) < 0) return true;
    }
  }
  return false;
}

void check_region(const ShapeText& source, std::vector<Point>& corners) {
  // Drawing tools repeat the first corner at the end, and a double click repeats any.
  corners.erase(std::ranges::unique(corners).begin(), corners.end());
  if (corners.size() > 1 && corners.front() == corners.back()) corners.pop_back();
  if (corners.size() < 3) throw source.refusal("has fewer than three corners; a rectangle takes all four, each as x,y");
  if (corners.size() > Shape::kMostCorners) {
    throw source.refusal(fmt::format("has {} corners, and the limit is {}", corners.size(), Shape::kMostCorners));
  }
  if (std::ranges::all_of(corners, [&](Point corner) { return turn_at(corners[0], corners[1], corner) == 0; })) {
    throw source.refusal("has no area, since its corners are in a row");
  }
  if (crosses_itself(corners)) throw source.refusal("crosses itself; give the corners in order around it");
}

void check_line(const ShapeText& source, std::vector<Point>& ends) {
  if (ends.size() != 2) throw source.refusal("is not two points x,y x,y");
  if (ends[0] == ends[1]) throw source.refusal("has no length");
}

std::string read_name(const ShapeText& source, std::string_view text) {
  std::string name{without_spaces(text)};
  if (name.size() > Shape::kLongestName) {
    throw source.refusal(fmt::format("has a name of more than {} bytes", Shape::kLongestName));
  }
  if (as_utf8(name) != name) throw source.refusal("has a name that is not UTF-8");
  if (std::ranges::any_of(name, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; })) {
    throw source.refusal("has a control character in its name");
  }
  return name;
}

std::vector<Point> read_points(const ShapeText& source, std::string_view text) {
  std::vector<double> values;
  while (!text.empty()) {
    if (const auto field = next_field(text, ", \t"); !field.empty()) values.push_back(source.read_share(field));
  }
  if (values.size() % 2 != 0) throw source.refusal("has an x without a y; each point is x,y with decimal points");
  std::vector<Point> points;
  for (std::size_t i = 0; i < values.size(); i += 2) points.push_back({values[i], values[i + 1]});
  return points;
}

/// Whether two shapes have run together, so that the first would pass for the name of the second.
bool holds_a_shape(std::string_view name) {
  const std::size_t mark = name.find_last_of(":=");
  if (mark == std::string_view::npos) return false;
  const std::string_view rest = name.substr(mark + 1);
  return std::ranges::count(rest.substr(0, rest.find_first_not_of("0123456789., \t")), ',') >= 2;
}

std::vector<Shape> parse_shapes(std::string_view kind, std::string_view text,
                                void (*check)(const ShapeText&, std::vector<Point>&)) {
  std::vector<Shape> shapes;
  for (const ShapeText& source : split_shapes(kind, text)) {
    if (shapes.size() == Shape::kMostOfAKind) {
      throw source.refusal(fmt::format("is past the limit of {} {}s", Shape::kMostOfAKind, kind));
    }
    // The last mark, so that a name may hold others.
    const std::size_t mark = source.text.find_last_of(":=");
    const bool has_name = mark != std::string_view::npos;
    const std::string_view name = source.text.substr(0, has_name ? mark : 0);
    if (holds_a_shape(name)) throw source.refusal(fmt::format("needs a semicolon before the next {}", kind));
    Shape shape{read_name(source, name), read_points(source, source.text.substr(has_name ? mark + 1 : 0))};
    if (shape.name.empty()) shape.name = fmt::format("{} {}", kind, shapes.size() + 1);
    if (std::ranges::count(shapes, shape.name, &Shape::name) > 0)
      throw source.refusal("has the name of an earlier one");
    check(source, shape.points);
    shapes.push_back(std::move(shape));
  }
  return shapes;
}

}  // namespace

std::vector<Shape> parse_regions(std::string_view text) { return parse_shapes("region", text, check_region); }
std::vector<Shape> parse_lines(std::string_view text) { return parse_shapes("line", text, check_line); }

}  // namespace rpca
