#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// Kernels on rows of a picture. They know elements (bytes or 16-bit words), never pixel formats.
namespace rpca::kernels {

inline constexpr int kMaxRank = 3;
/// A gain of 1 in the 16-bit rows that project() takes.
inline constexpr int kUnitGain = 8192;
/// Bytes past the end of a row that gather(), halve(), rgb_to_yuv() and ramp() may read or write.
inline constexpr std::size_t kRowSlack = 256;
/// A basis holds 16-bit fixed point at this scale for bytes, and floats for 16-bit words: twice the element's size.
inline constexpr int kByteBasisScale = 64;

/// The shares of red, green and blue in the brightness of RGB video, as in BT.601.
inline constexpr std::array kLumaShares{0.299F, 0.587F, 0.114F};

using Coefficients = std::array<float, kMaxRank>;

/// Maps elements to bytes: min((x - floor) >> shift, 255).
struct Levels {
  int floor = 0;
  int shift = 0;

  friend bool operator==(const Levels&, const Levels&) = default;
};

/// out = bias + mix(gain_above, gain_below, below_share) * sum(coefficients[k] * basis[k])
struct ProjectRow {
  int rank = 0;
  std::array<const void*, kMaxRank> basis{};
  Coefficients coefficients{};
  const std::int16_t* gain_above = nullptr;
  const std::int16_t* gain_below = nullptr;
  float below_share = 0;
  const void* bias = nullptr;
  int peak = 255;
  std::size_t first = 0;  ///< the element at which the rows above are entered; `bias` repeats, and `out` starts there
};

/// Pixels of three colours side by side, with green in the middle.
struct RgbRow {
  const std::uint8_t* first = nullptr;  ///< the first pixel's red or blue
  bool blue_first = false;
  int step = 3;  ///< from one pixel to the next: 3 or 4
  int run = 2;   ///< pixels that make one value: 2 or 4
};

/// One reweighted least-squares fit of every element's samples to the temporal factors, from the last basis.
struct LiftRow {
  std::span<const void* const> samples;
  std::span<const std::uint8_t* const> hidden;  ///< none, or for each sample a mask of the elements to leave out
  std::span<const Coefficients> factors;        ///< one for each sample
  const void* centre = nullptr;
  int last_rank = 0;
  std::array<const void*, kMaxRank> last_basis{};
  std::array<Coefficients, kMaxRank> start{};  ///< the fit starts at basis[k] = sum(start[k][j] * last_basis[j])
  int rank = 0;
  std::array<void*, kMaxRank> basis{};
  float cutoff = 1;  ///< weight = max(1 - (residual / cutoff)^2, 0)^2 + least_weight
  float least_weight = 0;
  float ridge = 0;  ///< the pull towards the start
};

struct ElementKernels {
  /// The rounded mean, as bytes, of a power-of-two number of rows.
  void (*average)(std::span<const void* const> rows, Levels levels, std::size_t count, std::uint8_t* out);
  void (*project)(const ProjectRow& row, std::size_t count, void* out);
  void (*lift)(const LiftRow& row, std::size_t count);
  /// clamp(frame - background + (peak + 1) / 2, 0, peak) | opaque
  void (*residual)(const void* frame, const void* background, const void* opaque, int peak, std::size_t count,
                   void* out);
  /// min(|frame - background| >> shift, 254)
  void (*distance)(const void* frame, const void* background, int shift, std::size_t count, std::uint8_t* out);
  /// mask ? set : clear
  void (*select)(const std::uint8_t* mask, const void* set, const void* clear, std::size_t count, void* out);
};

/// Sixteen output bytes, picked from `loads` blocks of sixteen that start at `source`.
struct GatherStep {
  std::uint32_t source = 0;
  std::uint32_t loads = 0;
};

/// A plane of bytes, and a plane for the means of its squares.
struct Squares {
  const std::uint8_t* in = nullptr;
  std::ptrdiff_t in_stride = 0;
  int side = 1;  ///< 1, 2 or 4
  std::uint8_t* out = nullptr;
  std::ptrdiff_t out_stride = 0;
};

struct VideoKernels {
  ElementKernels bytes;
  ElementKernels words;
  /// `picks` has sixteen indices for each load of each step; one with the top bit set picks nothing.
  void (*gather)(std::span<const GatherStep> steps, const std::uint8_t* picks, const std::uint8_t* in,
                 std::uint8_t* out);
  /// out[i] = the rounded mean of in[2i] and in[2i + 1]. May work in place.
  void (*halve)(const std::uint8_t* in, std::size_t count, std::uint8_t* out);
  /// What average() and halve() give, in one pass, for exactly `count` squares in each of `rows` rows.
  void (*shrink)(const Squares& squares, std::size_t count, int rows);
  /// The mean of each of `count` runs, as full-range BT.601.
  void (*rgb_to_yuv)(const RgbRow& row, std::size_t count, const std::array<std::uint8_t*, 3>& out);
  /// mask |= value >= cutoff ? 255 : 0
  void (*mark_at_least)(const std::uint8_t* value, const std::uint8_t* cutoff, std::size_t count, std::uint8_t* mask);
  /// Straight lines of `length` elements from each knot to the next, times `scale`; all in units of kUnitGain.
  void (*ramp)(std::span<const float> knots, std::size_t length, const std::int16_t* scale, std::int16_t* out);

  [[nodiscard]] const ElementKernels& elements(int element_bytes) const { return element_bytes == 1 ? bytes : words; }
};

/// For the best instruction set that this CPU has.
[[nodiscard]] const VideoKernels& video();

}  // namespace rpca::kernels
