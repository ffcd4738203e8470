#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// Kernels on rows of the grid, where masks are made. Rows of bytes must be readable up to a multiple of 64.
namespace rpca::kernels {

/// A score of this much is just enough for foreground.
inline constexpr int kUnitScore = 16;
/// Noise is kept in steps of a level divided by this.
inline constexpr int kNoiseScale = 128;
/// Noise grows by a share of itself, so it must not reach 0.
inline constexpr int kLeastNoise = kNoiseScale / 2;
/// Timers count this many steps a second, and stop at their limit.
inline constexpr int kTimerScale = 256;

using Components = std::array<const std::uint8_t*, 3>;
using FiveRows = std::array<const std::uint8_t*, 5>;

/// How far a cell may be from its background: base + slope * signal + noise_share * noise.
struct Tolerance {
  float base = 0;
  float slope = 0;
  float noise_share = 0;
};

/// Luma is compared with its tolerance by brightness, colour by nothing else, and edges by the background's own.
struct EvidenceRow {
  Components frame{};
  Components background{};
  std::array<const std::uint8_t*, 2> frame_around{};  ///< luma above and below
  std::array<const std::uint8_t*, 2> background_around{};
  const std::int16_t* luma_noise = nullptr;
  const std::int16_t* colour_noise = nullptr;
  float black = 0;
  Tolerance luma;
  Tolerance colour;
  Tolerance edge;
  float deepest_shadow = 0;  ///< the least share of the light that a shadow leaves
  float lowest_score = 0;    ///< any less counts as 0
  float highest_score = 0;

  std::uint8_t* change = nullptr;    ///< the larger of the luma and colour scores
  std::uint8_t* solid = nullptr;     ///< the same, but where a shadow could explain it, no more than the edge score
  std::uint8_t* new_edge = nullptr;  ///< 255 where there is a change, and an edge score over 1
  std::uint8_t* distance = nullptr;  ///< luma plus colour, in levels
};

struct HistoryRow {
  Components frame{};
  Components background{};
  const std::uint8_t* covered = nullptr;
  const std::uint8_t* deep = nullptr;  ///< covered, and far from any cell that matches its background
  float seconds = 0;
  float rise = 0;  ///< the rates at which noise follows what is seen
  float fall = 0;
  std::array<float, 3> growth{};  ///< the largest share by which it may grow in an open, a covered and a deep cell
  Tolerance stillness;

  std::int16_t* luma_noise = nullptr;
  std::int16_t* colour_noise = nullptr;
  std::uint8_t* last = nullptr;    ///< luma at the last call
  std::uint8_t* anchor = nullptr;  ///< luma when the cell last moved
  std::int16_t* still = nullptr;   ///< time since then
  std::int16_t* proof = nullptr;   ///< time for which the background was seen
  float* held = nullptr;           ///< seconds under cover, which drain four times as fast
};

/// Column sums over the rows of a block.
enum BlockSum : std::uint8_t { kSumY, kSumU, kSumV, kSumB, kSumYY, kSumBB, kSumYB, kSumNoise, kBlockSums };

struct BlockRows {
  Components frame{};
  const std::uint8_t* background = nullptr;
  std::size_t stride = 0;  ///< of the four above
  const std::int16_t* noise = nullptr;
  std::size_t noise_stride = 0;
  std::size_t rows = 0;
};

struct MaskKernels {
  /// Scores cells 1 to count - 2. Returns whether any has a change.
  bool (*evidence)(const EvidenceRow& row, std::size_t count);
  void (*update_history)(const HistoryRow& row, std::size_t count);
  void (*column_sums)(const BlockRows& rows, std::size_t count, const std::array<float*, kBlockSums>& sums);
  /// The sum of min(|slope of a - slope of b|, cap) over two cells, to the right and down. Reads count + 2 of each row.
  int (*slope_misfit)(const std::array<const std::uint8_t*, 2>& a, const std::array<const std::uint8_t*, 2>& b, int cap,
                      std::size_t count);
  /// The mean of each 5x5 square, whose values are at most 51. Edge columns repeat. `work` holds count + 192 bytes.
  void (*box_mean)(const FiveRows& rows, std::size_t count, std::uint8_t* work, std::uint8_t* out);
  /// 255 where the middle of a 5x5 square reaches `share` of its greatest value.
  void (*near_peak)(const FiveRows& rows, float share, std::size_t count, std::uint8_t* work, std::uint8_t* out);

  /// Sets a bit for each byte of at least `least`, in `words` whole words.
  void (*pack)(const std::uint8_t* bytes, std::uint8_t least, std::size_t words, std::uint64_t* bits);
  /// 255 for each set bit, else 0.
  void (*unpack)(const std::uint64_t* bits, std::size_t words, std::uint8_t* bytes);
  /// in | in << distance | in >> distance, as one long number. Reads a word before and after.
  void (*widen)(const std::uint64_t* in, int distance, std::size_t words, std::uint64_t* out);
  /// in[i - distance] | in[i] | in[i + distance]
  void (*thicken)(const std::uint64_t* in, std::size_t distance, std::size_t words, std::uint64_t* out);
};

/// For the best instruction set that this CPU has.
[[nodiscard]] const MaskKernels& mask();

}  // namespace rpca::kernels
