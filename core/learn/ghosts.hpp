#pragma once

#include "learn/cell_history.hpp"

namespace rpca {

/// How long a region must keep still before it is judged.
inline constexpr float kStillSecondsToJudge = 0.3F;

struct Absorption {
  float hold = 0;
  bool local_light = true;
};

/// The cells that should become background now: objects that have stood for `hold` seconds, patches of light, ghosts,
/// and what shows the former background again.
///
/// A ghost is where something left that had been taken for background. Its outline is in the background picture, while
/// a real object has its outline in the frame.
[[nodiscard]] BitMask find_cells_to_absorb(const Observation& seen, const CellHistory& history,
                                           const Absorption& rules);

}  // namespace rpca
