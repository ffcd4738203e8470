#pragma once

#include "objects/piece.hpp"

namespace rpca {

/// What one picture tells of whether a piece is a body, or only light, shade, or something close to the lens.
struct Looks {
  Looks() = default;
  explicit Looks(const Piece& piece);

  /// Moves a share of the way to `other`.
  void blend(const Looks& other, float share);

  float body = 0;         ///< the share that is darker or of another colour, which added light cannot make it
  float crispness = 0;    ///< how steep the outline is for the contrast: about 1 in focus, and 0 for a glow
  float see_through = 0;  ///< how well the texture correlates with the background's
  float clarity = 0;      ///< the contrast, as a multiple of the noise of the place
  float thickness = 0;    ///< the mean width against the length: near 1 for a ball, and 0 for a streak
  float overwrite = 0;    ///< the background's slopes against its own, which are alike where a digit replaces a digit
};

}  // namespace rpca
