#pragma once

#include <algorithm>
#include <span>

namespace rpca {

/// The value that `share` of the others are below. Takes one value or more, and reorders them.
[[nodiscard]] inline float quantile_of(std::span<float> values, double share) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

[[nodiscard]] inline float median_of(std::span<float> values) { return quantile_of(values, 0.5); }

}  // namespace rpca
