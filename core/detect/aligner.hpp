#pragma once

#include <optional>
#include <vector>

#include "detect/landmark.hpp"
#include "image/bit_mask.hpp"

namespace rpca {

struct Alignment {
  Homography map;      ///< from the picture to the reference
  double support = 0;  ///< the share of the landmarks in view that agree
};

/// Finds where a grey picture lies on a reference, to a small part of an element. What the reference does not show,
/// such as a bus, has no say, however large it is.
class Aligner {
 public:
  /// The cells of `unknown`, which may be empty, are never used.
  void set_reference(const cv::Mat1b& reference, const BitMask& unknown = {});

  /// For a picture that is within an element or two of `guess`. It costs some tens of microseconds.
  [[nodiscard]] std::optional<Alignment> refine(const cv::Mat1b& picture, const Homography& guess) const;
  /// For one that is turned and zoomed about as `guess` says, within 4 degrees or 8%, and shares a third of its view.
  [[nodiscard]] std::optional<Alignment> align(const cv::Mat1b& picture, const Homography& guess);

 private:
  /// Each is half the size of the one before.
  struct Level {
    cv::Mat1b reference;
    cv::Mat1b unknown;
    std::optional<std::vector<Landmark>> landmarks;  // picked when first needed
    cv::Mat1b picture;
  };

  [[nodiscard]] std::optional<Alignment> descend(int from_level, Homography guess);
  [[nodiscard]] Homography search(const Homography& guess) const;

  std::vector<Level> levels_;
};

}  // namespace rpca
