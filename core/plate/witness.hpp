#pragma once

#include <span>
#include <vector>

#include "plate/survey.hpp"

namespace rpca {

/// A picture that has a say in what the empty scene looks like. All witnesses are brought into one light.
struct Witness {
  [[nodiscard]] const Frame& grid() const { return relit_grid.view() ? relit_grid : picture->grid; }

  const Pyramid* picture = nullptr;
  float gain = 1;    ///< brings `picture` into that light
  Frame relit_grid;  ///< empty if the gain is 1
  cv::Mat1b motion;  ///< of each cell
};

/// The shots, or an even choice of them if they are very many, in the middle one of their lights.
[[nodiscard]] std::vector<Witness> witnesses_of(const Geometry& geometry, std::span<const Shot> shots);

/// `picture`, in the light of the grid `reference`. Its own light is within the range of the `others`'.
[[nodiscard]] Witness witness_of(const Geometry& geometry, const Pyramid& picture, const Frame& reference,
                                 std::span<const Witness> others);

/// How much each witness looks like `grid` at each cell: 255 for the same, and half of that at a distance of `levels`.
[[nodiscard]] std::vector<cv::Mat1b> likenesses(std::span<const Witness> witnesses, const Frame& grid, int levels);

}  // namespace rpca
