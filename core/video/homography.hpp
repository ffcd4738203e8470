#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/core.hpp>

namespace rpca {

/// Takes the places of one picture to those of another, as a camera's shift, turn or zoom does.
/// The centre of the first pixel is at (0.5, 0.5), so the same map serves any scale of a picture.
struct Homography {
  [[nodiscard]] static Homography shift(cv::Point2d by) { return {{1, 0, by.x, 0, 1, by.y, 0, 0, 1}}; }
  [[nodiscard]] static Homography scale(double x, double y) { return {{x, 0, 0, 0, y, 0, 0, 0, 1}}; }

  /// What lies behind the other camera goes far away, not to the opposite side.
  cv::Point2d operator()(cv::Point2d place) const {
    constexpr double kHorizon = 1e-3;
    const cv::Vec3d at = matrix * cv::Vec3d{place.x, place.y, 1};
    return cv::Point2d{at[0], at[1]} / std::max(at[2], kHorizon);
  }
  /// `first`, and then this.
  Homography operator*(const Homography& first) const { return {matrix * first.matrix}; }
  [[nodiscard]] Homography inverse() const { return {matrix.inv()}; }
  /// The same map for pictures that are both `factor` times as large.
  [[nodiscard]] Homography scaled(double factor) const {
    return scale(factor, factor) * *this * scale(1 / factor, 1 / factor);
  }

  /// Where the corners of a box go, clockwise from the top left.
  [[nodiscard]] std::array<cv::Point2d, 4> corners_of(cv::Rect2d box) const {
    const Homography& map = *this;
    return {map(box.tl()), map({box.br().x, box.y}), map(box.br()), map({box.x, box.br().y})};
  }
  [[nodiscard]] cv::Rect2d bounds_of(cv::Rect2d box) const {
    const std::array corners = corners_of(box);
    const auto [left, right] = std::ranges::minmax(corners, {}, &cv::Point2d::x);
    const auto [top, bottom] = std::ranges::minmax(corners, {}, &cv::Point2d::y);
    return {cv::Point2d{left.x, top.y}, cv::Point2d{right.x, bottom.y}};
  }
  /// How many times longer things near `place` become.
  [[nodiscard]] double zoom_at(cv::Point2d place) const {
    const Homography& map = *this;
    const cv::Point2d at = map(place);
    return std::sqrt(std::abs((map(place + cv::Point2d{1, 0}) - at).cross(map(place + cv::Point2d{0, 1}) - at)));
  }

  cv::Matx33d matrix = cv::Matx33d::eye();
};

[[nodiscard]] inline cv::Rect2d box_of(cv::Size size) { return {cv::Point2d{}, cv::Size2d{size}}; }

/// The furthest apart that two maps put a corner of a picture.
[[nodiscard]] inline double distance_between(const Homography& a, const Homography& b, cv::Size picture) {
  const std::array by_a = a.corners_of(box_of(picture));
  const std::array by_b = b.corners_of(box_of(picture));
  double furthest = 0;
  for (std::size_t i = 0; i < by_a.size(); ++i) furthest = std::max(furthest, cv::norm(by_a[i] - by_b[i]));
  return furthest;
}

}  // namespace rpca
