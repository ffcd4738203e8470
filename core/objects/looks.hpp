#pragma once

#include "objects/piece.hpp"

namespace rpca {

/// What one picture tells of whether a piece is a body, or only light, shade, or something close to the lens.
struct Looks {
  Looks() = default;
  explicit Looks(const Piece& piece);

  /// Moves a share of the way to `other`.
  void blend(const Looks& other, float share);

  /// These go from 0 to 1. It is only brighter than its background.
  [[nodiscard]] float paleness() const;
  /// It is fine strokes where other strokes were, as the digits of a camera's clock are.
  [[nodiscard]] float print() const;
  /// The background has about as much of an outline there as it has.
  [[nodiscard]] bool may_be_ghost() const { return overwrite > 0.7F; }
  /// It is a patch of the background in more light.
  [[nodiscard]] bool is_lit_ground() const { return paleness() > 0.5F && relit > 0.6F; }
  /// It is anything but a solid body in a quiet place.
  [[nodiscard]] float doubt() const;

  float body = 0;         ///< the share that is darker or of another colour, which added light cannot make it
  float crispness = 0;    ///< how steep the outline is for the contrast: about 1 in focus, and 0 for a glow
  float see_through = 0;  ///< how well the texture correlates with the background's
  float relit = 0;  ///< how much of that texture is left, whatever else there is: 0 under a body, and over 1 in a beam
  float clarity = 0;    ///< the contrast, as a multiple of the noise of the place
  float thickness = 0;  ///< the mean width against the length: near 1 for a ball, and 0 for a streak
  float overwrite = 0;  ///< the background's slopes against its own, which are alike where a digit replaces a digit
};

}  // namespace rpca
