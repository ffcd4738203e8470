#pragma once

#include <deque>
#include <optional>

#include "video/layout.hpp"

namespace rpca {

/// Whether video of this format comes from an instrument: 16-bit grey, as thermal cameras and microscopes give.
[[nodiscard]] bool is_measurement(const VideoFormat& format);

/// Whether most of a frame of measurements lies outside the layout's levels.
[[nodiscard]] bool is_mostly_clipped(const Layout& layout, ConstFrameView frame);

/// Finds the levels of measurements. Lab and thermal cameras use only a part of their 16 bits (12 of them, or a narrow
/// band), which the top byte alone would flatten.
///
/// The levels are for the scene. Stuck pixels, stray frames and hot objects that pass are left to clip: a clipped
/// object still differs from its background, and levels wide enough for it would hide all others.
class LevelFinder {
 public:
  /// Of 16-bit values, with both ends.
  struct Range {
    int low = 0;
    int high = 0;
  };

  /// New levels, if the scene has left the layout's or has come to need much less than they span.
  std::optional<Levels> measure(const Layout& layout, ConstFrameView frame);

 private:
  Range remember(Range bulk, Range extent);

  // Of the last frames, the newest first.
  std::deque<Range> bulks_;  // the middle half of the pixels
  std::deque<Range> tails_;  // how far the rest, without outliers, reach beyond it
  std::deque<Range> needs_;  // what the levels had to hold
};

}  // namespace rpca
