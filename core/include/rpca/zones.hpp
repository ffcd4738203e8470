#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "rpca/api.hpp"
#include "rpca/format.hpp"
#include "rpca/frame.hpp"

namespace rpca {

/// A rectangle in shares of the frame's width and height, from its top left corner.
struct Zone {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  friend bool operator==(const Zone&, const Zone&) = default;
};

/// Reads "x,y,width,height" rectangles with semicolons or line ends between them, such as "0,0,1,0.1; 0.8,0,0.2,1".
/// Empty text has none. Throws std::invalid_argument naming the rectangle and what is wrong with it.
[[nodiscard]] RPCA_API std::vector<Zone> parse_zones(std::string_view text);

/// What Engine::ignore takes for a video of `format`: `picture` stretched to the video's size, with `zones` drawn on it
/// in white. `picture` is GRAY8 or empty. With neither zones nor a picture, the result is empty.
[[nodiscard]] RPCA_API Frame draw_zones(std::span<const Zone> zones, const Frame& picture, const VideoFormat& format);

}  // namespace rpca
