#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "rpca/frame.hpp"

namespace rpca {

/// How far each colour can be trusted to belong to the scene. A smooth leaf often looks still by chance, but its colour
/// is mostly seen wavering, anywhere in the frame. A colour of the scene keeps still until something covers it.
class Steadiness {
 public:
  /// Cells are still if their `motion` is no more than `noise`.
  void learn(const Frame& grid, const cv::Mat1b& motion, int noise);

  /// What it would say for each cell if it kept still: 255 if its colour never wavers and any motion would show. Dark,
  /// plain things, such as black coats, look the same whether they move or not.
  [[nodiscard]] cv::Mat1b trust(const Frame& grid) const;

 private:
  struct Record {
    std::int64_t still = 0;
    std::int64_t wavering = 0;
  };

  // Bits of each component that tell colours apart.
  static constexpr int kLumaBits = 4;
  static constexpr int kChromaBits = 5;
  static constexpr std::size_t kColours = 1 << (kLumaBits + 2 * kChromaBits);
  // That of a colour which is still half of the time.
  static constexpr std::uint8_t kFirstTrust = 16;

  static std::uint16_t colour_of(std::uint8_t y, std::uint8_t u, std::uint8_t v);

  std::vector<Record> records_ = std::vector<Record>(kColours);
  std::vector<std::uint8_t> trust_ = std::vector<std::uint8_t>(kColours, kFirstTrust);
};

}  // namespace rpca
