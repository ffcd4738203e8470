#pragma once

#include <span>
#include <vector>

#include "plate/witness.hpp"

// Grids in which each square patch comes whole from one witness.
namespace rpca {

struct Patchwork {
  Frame grid;
  std::vector<cv::Mat1f> votes;  ///< of each witness at each patch: 1 for the stillest
  int side = 0;                  ///< of a patch, in cells; a power of two
};

/// Each patch is from the witness that most others agree with, where a vote counts for more the stiller its witness was
/// for some way around. So the scene wins even behind someone who stands there most of the time.
[[nodiscard]] Patchwork stillest_patchwork(std::span<const Witness> witnesses);

/// Each patch is from the witness whose cells have the greatest `merits` for a long way around.
[[nodiscard]] Frame widely_best_patchwork(std::span<const Witness> witnesses, std::span<const cv::Mat1b> merits);

}  // namespace rpca
