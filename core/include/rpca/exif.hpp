#pragma once

#include <string_view>

#include "rpca/api.hpp"

namespace rpca {

/// What sets a stored picture upright. The steps are taken in this order.
struct Orientation {
  bool transpose = false;  ///< rows become columns, so width and height trade places
  bool mirror = false;     ///< left and right trade places
  bool flip = false;       ///< top and bottom trade places

  friend bool operator==(const Orientation&, const Orientation&) = default;
};

/// From the orientation tag of TIFF and Exif, 1 to 8. Any other value is upright.
[[nodiscard]] RPCA_API Orientation tiff_orientation(unsigned tag);

/// From the bytes of a whole JPEG, PNG, WebP or TIFF file. Upright for any other, and if the tag is missing or cut off.
[[nodiscard]] RPCA_API Orientation exif_orientation(std::string_view file);

}  // namespace rpca
