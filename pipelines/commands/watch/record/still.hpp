#pragma once

#include <string>
#include <vector>

#include "io/frames/video_frame.hpp"
#include "rpca/engine.hpp"

namespace rpca::cli {

/// What a snapshot is made from. It shares the frame's pixels, so it costs nothing until it is drawn.
struct Still {
  io::VideoFrame frame;
  std::vector<Track> boxes{};
};

/// The bytes of a JPEG file, with square pixels.
[[nodiscard]] std::string draw_jpeg(const Still& still);

}  // namespace rpca::cli
