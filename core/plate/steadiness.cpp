#include "plate/steadiness.hpp"

#include <cmath>

#include "image/grid.hpp"
#include "kernels/plate.hpp"

namespace rpca {

std::uint16_t Steadiness::colour_of(std::uint8_t y, std::uint8_t u, std::uint8_t v) {
  // Grey lies in the middle of a bin, or noise would spread it over four.
  const auto chroma = [](std::uint8_t value) {
    return static_cast<std::uint8_t>(value + (128 >> kChromaBits)) >> (8 - kChromaBits);
  };
  return ((y >> (8 - kLumaBits) << kChromaBits | chroma(u)) << kChromaBits) | chroma(v);
}

void Steadiness::learn(const Frame& grid, const cv::Mat1b& motion, int noise) {
  // A greater change is an edge passing, which says nothing against the colour behind it.
  constexpr int kWaveringLevels = 10;
  const int most_wavering = noise + kWaveringLevels;
  constexpr double kEnoughCells = 16'000;
  const int step = static_cast<int>(std::sqrt(motion.size().area() / kEnoughCells)) + 1;
  for (int y = step / 2; y < motion.rows; y += step) {
    const kernels::Components row = components_of(grid, y);
    for (int x = y % step; x < motion.cols; x += step) {
      if (motion(y, x) > most_wavering) continue;
      const std::uint16_t colour = colour_of(row[0][x], row[1][x], row[2][x]);
      Record& record = records_[colour];
      ++(motion(y, x) <= noise ? record.still : record.wavering);
      const float share = static_cast<float>(record.still + 1) / static_cast<float>(record.still + record.wavering + 2);
      // Steeply, because a leaf that is still a quarter as often may be there ten times as long.
      trust_[colour] = static_cast<std::uint8_t>(UINT8_MAX * share * share * share * share);
    }
  }
}

cv::Mat1b Steadiness::trust(const Frame& grid) const {
  cv::Mat1b trust(size_of(grid.format()));
  std::vector<std::uint16_t> colours(trust.cols);
  const cv::Mat1b luma = plane_of(grid);
  // Bright things have texture that cells average away.
  const kernels::Contrast contrast{
      .black = grid.format().full_range ? 0.0F : 16, .brightness_share = 0.125F, .enough = 24};
  const std::uint8_t* table = trust_.data();
  for (int y = 0; y < trust.rows; ++y) {
    const kernels::Components row = components_of(grid, y);
    for (std::size_t x = 0; x < colours.size(); ++x) colours[x] = colour_of(row[0][x], row[1][x], row[2][x]);
    std::ranges::transform(colours, trust[y], [table](std::uint16_t colour) { return table[colour]; });
    kernels::plate().weigh_by_contrast({luma[std::max(y - 1, 0)], luma[y], luma[std::min(y + 1, luma.rows - 1)]},
                                       contrast, trust.cols, trust[y]);
  }
  return trust;
}

}  // namespace rpca
