#pragma once

#include <cstdint>

#include "rpca/frame.hpp"

namespace rpca::test {

/// Pixel counts of masks against their truth. Add them up over a clip before taking a ratio.
struct MaskScore {
  std::int64_t found = 0;   ///< true positives
  std::int64_t extra = 0;   ///< false positives
  std::int64_t missed = 0;  ///< false negatives

  MaskScore& operator+=(const MaskScore& other);
  /// Each ratio is 0 when there is nothing to divide by.
  [[nodiscard]] double f() const;
  [[nodiscard]] double precision() const;
  [[nodiscard]] double recall() const;
};

/// Both are GRAY8. Truth other than 0 and 255 is not scored.
[[nodiscard]] MaskScore score_mask(const Frame& mask, const Frame& truth);

/// Counts of the connected parts of masks and of their truth. Each counts once a frame, whatever its size, so small
/// objects do not vanish beside large ones as they do in a MaskScore. Parts of under 16 scored pixels do not count.
struct ObjectScore {
  std::int64_t objects = 0;        ///< in the truth
  std::int64_t found_objects = 0;  ///< of which the mask covers 30%
  std::int64_t blobs = 0;          ///< in the mask
  std::int64_t real_blobs = 0;     ///< of whose scored pixels a tenth are true foreground

  ObjectScore& operator+=(const ObjectScore& other);
  /// Each ratio is 0 when there is nothing to divide by.
  [[nodiscard]] double found() const;
  [[nodiscard]] double real() const;
  /// The harmonic mean of the two.
  [[nodiscard]] double f() const;
};

/// Takes what score_mask() takes.
[[nodiscard]] ObjectScore score_objects(const Frame& mask, const Frame& truth);

/// The share of a GRAY8 frame that is not zero.
[[nodiscard]] double coverage(const Frame& mask);

/// In full-range 8-bit luma.
struct PictureError {
  double mean = 0;   ///< of the absolute error: AGE
  double share = 0;  ///< of the pixels that are off by more than 20: pEPs
};

/// The pictures have one size and any formats. A GRAY8 `scored` leaves out the pixels where it is zero.
[[nodiscard]] PictureError picture_error(const Frame& picture, const Frame& truth, const Frame& scored = {});

/// Whether formats and pixels are the same, byte for byte.
[[nodiscard]] bool identical(const Frame& a, const Frame& b);

}  // namespace rpca::test
