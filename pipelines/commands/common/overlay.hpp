#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string>

#include "io/frames/video_frame.hpp"
#include "rpca/engine.hpp"
#include "rpca/site.hpp"

namespace rpca::cli {

/// Draws on an I420 picture of any size what is given in the pixels of the frames that it shows.
class Overlay {
 public:
  /// It writes to the pixels of `picture`, so no other frame should share them.
  Overlay(io::VideoFrame& picture, const VideoFormat& frames);

  /// Each as a box with its id, in a colour that stays with the id.
  void draw_tracks(std::span<const Track> tracks);
  /// Regions and lines with their names, and an arrow for each direction in which a line can be crossed.
  void draw_site(const Site& site);
  /// Tints what is over 127 in `zones`, which is GRAY8 of the picture's size, or empty.
  void draw_zones(const Frame& zones);
  void draw_title(const std::string& text);

 private:
  using Colour = std::array<double, 3>;  // Y, U and V

  [[nodiscard]] cv::Point2d place(Point point) const { return {point.x * scale_.x, point.y * scale_.y}; }
  void draw_outline(std::span<const cv::Point2d> corners, const Colour& colour);
  void draw_arrow(cv::Point2d from, cv::Point2d heading);
  /// On a patch of colour, moved into the picture. `anchor` is the share of the patch that lies left of and above `at`.
  void draw_label(const std::string& text, cv::Point2d at, cv::Point2d anchor, const Colour& colour);

  std::array<cv::Mat, 3> planes_;
  cv::Point2d scale_;
  double font_scale_;
  int stroke_;
};

}  // namespace rpca::cli
