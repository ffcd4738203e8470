#pragma once

#include <span>

#include "plate/witness.hpp"

namespace rpca {

/// The median of the witnesses' grids. `weights` has a plane of cells for each witness, or none for a plain median.
[[nodiscard]] Frame median_grid(const Geometry& geometry, std::span<const Witness> witnesses,
                                std::span<const cv::Mat1b> weights = {});

/// The same for each pixel at full size.
[[nodiscard]] Frame median_picture(const Geometry& geometry, std::span<const Witness> witnesses,
                                   std::span<const cv::Mat1b> weights);

}  // namespace rpca
