#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// Kernels that find the empty scene among raw frames.
namespace rpca::kernels {

/// Y, U and V of a row of cells.
using ColourRows = std::array<const std::uint8_t*, 3>;

/// The sums of more weights would not fit in 16 bits.
inline constexpr std::size_t kMostMedianSamples = 255;
/// The colours that are counted at one cell.
inline constexpr int kTallySlots = 6;

struct MedianRow {
  std::span<const void* const> samples;
  std::span<const float> gains;                  ///< each sample's distance from `centre` is multiplied by its gain
  std::span<const std::uint8_t* const> weights;  ///< a value counts once more than its weight
  const void* centre = nullptr;
  int bits = 8;
};

/// Adds a frame to each cell's scores of the colours that it has shown. A new colour replaces the one with the lowest.
struct TallyRow {
  struct Slot {
    std::array<std::uint8_t*, 3> colour{};
    std::int16_t* score = nullptr;
  };

  ColourRows frame{};
  const std::uint8_t* motion = nullptr;
  const std::uint8_t* weight = nullptr;  ///< what the cell's colour scores
  std::uint8_t most_motion = 0;          ///< cells with more are left alone, as are those without weight
  std::uint8_t tolerance = 0;            ///< the greatest colour distance of a match
  std::array<Slot, kTallySlots> slots{};
  Slot leader{};  ///< the colour with the highest score so far; once that is INT16_MAX, the cell is left alone for good
};

/// contrast = 4 * (the lesser step sideways + the lesser step up or down) + brightness_share * max(luma - black, 0).
/// The lesser, because a step on one side only is a thing's outline and not its texture.
struct Contrast {
  float black = 0;
  float brightness_share = 0;
  float enough = 1;
};

struct PlateKernels {
  /// min(the sum of the components' absolute differences, 255)
  void (*colour_distance)(const ColourRows& a, const ColourRows& b, std::size_t count, std::uint8_t* out);
  /// The greatest value that at most half of the weight lies below.
  void (*median_of_bytes)(const MedianRow& row, std::size_t count, void* out);
  void (*median_of_words)(const MedianRow& row, std::size_t count, void* out);
  /// weight *= min(contrast / enough, 1)^3, from the rows above, here and below. The ends repeat their neighbours.
  void (*weigh_by_contrast)(const std::array<const std::uint8_t*, 3>& luma, const Contrast& contrast, std::size_t count,
                            std::uint8_t* weight);
  /// `new_leader` is 255 where the frame's colour has taken the lead, and 0 elsewhere.
  void (*tally)(const TallyRow& row, std::size_t count, std::uint8_t* new_leader);
};

/// For the best instruction set that this CPU has.
[[nodiscard]] const PlateKernels& plate();

}  // namespace rpca::kernels
