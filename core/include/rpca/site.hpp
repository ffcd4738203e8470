#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rpca/api.hpp"
#include "rpca/engine.hpp"
#include "rpca/format.hpp"
#include "rpca/settings.hpp"

namespace rpca {

/// A region's corners, or a line's two ends.
struct Shape {
  static constexpr std::size_t kMostOfAKind = 64;
  static constexpr std::size_t kMostCorners = 100;
  static constexpr std::size_t kLongestName = 100;  ///< in bytes

  std::string name;  ///< UTF-8, with no semicolon and no control character
  std::vector<Point> points;

  friend bool operator==(const Shape&, const Shape&) = default;
};

/// Read "name: x,y x,y ..." in shares of the frame, with semicolons or line ends between shapes. One without a name is
/// called "region 2" or "line 2" by its place. They throw std::invalid_argument naming the shape and what is wrong.
[[nodiscard]] RPCA_API std::vector<Shape> parse_regions(std::string_view text);
[[nodiscard]] RPCA_API std::vector<Shape> parse_lines(std::string_view text);

/// As seen in the picture.
enum class Direction : std::uint8_t { kLeft, kRight, kUp, kDown };

/// Such as "left". The text ends with a zero byte.
[[nodiscard]] RPCA_API std::string_view name(Direction direction);
/// The nearest of the four.
[[nodiscard]] RPCA_API Direction direction_of(Point heading);

/// Where `regions` and `lines` lie in the frame, in pixels. Whatever tests or draws them asks here.
class RPCA_API Site {
 public:
  struct Line {
    std::string name;
    Point from;
    Point to;
    Point normal;  ///< of length 1

    /// In pixels, and positive on the side that `normal` points to.
    [[nodiscard]] double distance(Point point) const {
      return (point.x - from.x) * normal.x + (point.y - from.y) * normal.y;
    }
  };

  /// Bit i stands for regions()[i].
  using RegionSet = std::uint64_t;

  Site() = default;
  /// Throws as parse_regions() does, also if there are shapes and `format` has no size.
  Site(const Settings& settings, const VideoFormat& format);

  /// Keeps the shapes on the scene while the camera moves. See FrameReport::scene_to_frame.
  void move(const std::array<double, 9>& scene_to_frame);

  [[nodiscard]] std::span<const Shape> regions() const { return regions_; }
  [[nodiscard]] std::span<const Line> lines() const { return lines_; }

  /// Those that hold the track's centroid or its foot, which is the middle of its box's lowest row.
  [[nodiscard]] RegionSet regions_of(const Track& track) const;
  /// Adds those that `names` lacks.
  void add_names(RegionSet set, std::vector<std::string>& names) const;

 private:
  struct Bounds {
    Point least;
    Point most;
  };

  std::vector<Shape> scene_regions_;
  std::vector<Shape> scene_lines_;
  std::array<double, 9> scene_to_frame_{};
  std::vector<Shape> regions_;
  std::vector<Bounds> bounds_;
  std::vector<Line> lines_;
};

}  // namespace rpca
