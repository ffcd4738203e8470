#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// Kernels that compare a frame with its background, as rows of 8-bit Y, U and V.
// Unless it says otherwise, a kernel reads and writes its rows up to a multiple of 64 elements.
namespace rpca::kernels {

/// A score of this much is just enough for foreground.
inline constexpr int kUnitScore = 64;
/// Noise is kept in steps of a level divided by this.
inline constexpr int kNoiseScale = 128;
/// Noise grows by a share of itself, so it must not reach 0.
inline constexpr int kLeastNoise = kNoiseScale / 2;
/// Timers count this many steps a second, and stop at their limit.
inline constexpr int kTimerScale = 256;
/// The side, in cells, of the blocks in which light is measured.
inline constexpr int kBlock = 4;
/// Levels added to both sides of a ratio of brightness, which would be wild in the dark.
inline constexpr float kDark = 4;

using Components = std::array<const std::uint8_t*, 3>;
/// A row with those above and below it. Each is also read one element before its start.
using ThreeRows = std::array<const std::uint8_t*, 3>;

/// How far a value may be from its background: base + slope * signal + noise_share * noise.
struct Tolerance {
  float base = 0;
  float slope = 0;
  float noise_share = 0;
};

/// The signal of both tolerances is the background's brightness.
struct ComparedRow {
  Components frame{};
  Components background{};
  const std::int16_t* luma_noise = nullptr;
  const std::int16_t* colour_noise = nullptr;
  float black = 0;
  Tolerance luma;
  Tolerance colour;
};

struct EvidenceRow {
  ComparedRow compared;
  std::array<const std::uint8_t*, 2> frame_around{};  ///< luma above and below
  std::array<const std::uint8_t*, 2> background_around{};
  Tolerance edge;            ///< its signal is the background's slope
  float deepest_shadow = 0;  ///< the least share of the light that a shadow leaves
  float lowest_score = 0;    ///< any less counts as 0
  float highest_score = 0;

  std::uint8_t* change = nullptr;    ///< the larger of the luma and colour scores
  std::uint8_t* unshaded = nullptr;  ///< the same, but 0 where a shadow could explain it
  std::uint8_t* new_edge = nullptr;  ///< 255 where there is a change, and a slope beyond its tolerance
  std::uint8_t* distance = nullptr;  ///< luma plus colour, in levels
};

/// A cutoff is how far from the background a quad's pixels must be to belong to an object: 0 for always, 255 for never.
struct CutoffRow {
  ThreeRows frame{};
  ThreeRows background{};
  const std::uint8_t* inside = nullptr;  ///< 255 in an object
  const std::uint8_t* rim = nullptr;     ///< 255 where pixels may decide
  float share = 0;                       ///< of the greatest contrast in the quad and the four beside it
  std::uint8_t least_contrast = 0;       ///< below this they do not
};

struct HistoryRow {
  Components frame{};
  Components background{};
  const std::uint8_t* covered = nullptr;
  const std::uint8_t* deep = nullptr;       ///< covered, and far from any cell that matches its background
  const std::uint8_t* travelled = nullptr;  ///< where noise stays as it is
  float seconds = 0;
  float rise = 0;  ///< the rates at which noise follows what is seen
  float fall = 0;
  std::array<float, 3> growth{};  ///< the largest share by which it may grow in an open, a covered and a deep cell
  Tolerance stillness;
  Tolerance offset;     ///< a cell that is further off counts as covered, if it came there by one step
  float step = 0;       ///< of this share of that tolerance
  float lane_gain = 0;  ///< seconds in a lane for each second of travel. There, noise learns only from open cells

  std::int16_t* luma_noise = nullptr;
  std::int16_t* colour_noise = nullptr;
  std::int16_t* last = nullptr;     ///< the residual of luma at the last call
  std::uint8_t* stepped = nullptr;  ///< not 0 since such a step
  std::uint8_t* anchor = nullptr;   ///< luma when the cell last moved
  std::int16_t* still = nullptr;    ///< time since then
  std::int16_t* proof = nullptr;    ///< time for which the background was seen
  std::int16_t* lane = nullptr;     ///< time for which the cell still counts as lying in a lane
  float* held = nullptr;            ///< seconds under cover, less four times those in the open or under passing traffic
};

/// A row of blocks. The outputs have a value for each block; means are above black.
struct BlockRow {
  std::array<const std::uint8_t*, kBlock> frame{};
  std::array<const std::uint8_t*, kBlock> background{};
  const std::int16_t* noise = nullptr;  ///< of one row of cells
  float black = 0;

  float* shown = nullptr;  ///< the frame's mean
  float* known = nullptr;  ///< the background's
  float* shown_variance = nullptr;
  float* known_variance = nullptr;
  float* covariance = nullptr;
  float* mean_noise = nullptr;  ///< in levels
};

struct DetectKernels {
  /// 255 where luma or colour is beyond its tolerance, or under a level short of it. Exactly `count`.
  void (*stands_out)(const ComparedRow& row, std::size_t count, std::uint8_t* out);
  void (*evidence)(const EvidenceRow& row, std::size_t count);
  /// The mean of each 3x3 square, with weights of 1, 2, 1 each way. It may be up to 2 too high.
  void (*pool)(const ThreeRows& rows, std::size_t count, std::uint8_t* out);
  /// 255 where the middle of a 3x3 square reaches `share` of its greatest value.
  void (*near_peak)(const ThreeRows& rows, float share, std::size_t count, std::uint8_t* out);
  /// Gives each cutoff twice, once for each column of pixels.
  void (*cutoffs)(const CutoffRow& row, std::size_t count, std::uint8_t* out);
  /// Exactly `count`.
  void (*update_history)(const HistoryRow& row, std::size_t count);
  /// Exactly `count` blocks.
  void (*block_moments)(const BlockRow& row, std::size_t count);
  /// The sum of min(|slope of a - slope of b|, cap) over two cells, to the right and down. Reads count + 2 of each row.
  int (*slope_misfit)(const std::array<const std::uint8_t*, 2>& a, const std::array<const std::uint8_t*, 2>& b, int cap,
                      std::size_t count);
  /// The sum of min(|a - b|, cap) over the first `count` bytes.
  int (*capped_distance)(const std::uint8_t* a, const std::uint8_t* b, std::uint8_t cap, std::size_t count);
};

/// For the best instruction set that this CPU has.
[[nodiscard]] const DetectKernels& detect();

}  // namespace rpca::kernels
