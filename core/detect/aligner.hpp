#pragma once

#include <optional>
#include <vector>

#include "detect/camera_fit.hpp"
#include "detect/landmark.hpp"
#include "image/bit_mask.hpp"

namespace rpca {

struct Alignment {
  /// The distance by which `other`, in place of the map, misses that `share` of the sightings.
  [[nodiscard]] double miss_of(const Homography& other, double share) const;

  Homography map;                     ///< from the picture to the reference
  double support = 0;                 ///< the share of the landmarks in view that agree
  std::vector<Sighting> sightings{};  ///< of all that were found, from the picture to the reference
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
  /// It looks no further than it must to get about the `usual_support`.
  [[nodiscard]] std::optional<Alignment> align(const cv::Mat1b& picture, const Homography& guess,
                                               double usual_support = 1);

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
