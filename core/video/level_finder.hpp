#pragma once

#include <array>
#include <optional>

#include "video/layout.hpp"

namespace rpca {

/// Finds the levels of 16-bit grey video. Lab and thermal cameras use only a part of that range (12 bits, or a narrow
/// band), which the top byte alone would flatten.
class LevelFinder {
 public:
  /// New levels, if `frame` is the first or leaves the range of the present ones.
  std::optional<Levels> measure(const Layout& layout, ConstFrameView frame);

 private:
  std::optional<std::array<int, 2>> range_;  // of all frames so far
};

}  // namespace rpca
