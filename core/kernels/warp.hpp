#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// Kernels that read a plane along a straight line, in two passes: where the line crosses each column, and then between
// those crossings. Neighbouring lanes mostly read neighbouring elements, which is several times quicker than gathers.
namespace rpca::kernels {

/// Column i is read at the height `y + i * slope`, where the first row is at 0. Rows past an edge repeat it.
struct Slant {
  const std::uint8_t* first_column = nullptr;
  std::ptrdiff_t stride = 0;  ///< in bytes
  int height = 0;
  float y = 0;
  float slope = 0;
};

/// Element i is read at `(x + i * x_step) / (w + i * w_step)` of a row.
struct Walk {
  /// The places must lie in the row, and no further apart than this.
  static constexpr int kLongestStep = 8;
  /// The row must be readable for this many values on each side. The two next to its ends count.
  static constexpr int kSlack = 16 * kLongestStep + 8;

  float x = 0;
  float x_step = 0;
  float w = 1;
  float w_step = 0;
  float peak = 0;
};

struct WarpKernels {
  struct Passes {
    void (*down)(const Slant& slant, std::size_t count, float* out);
    void (*along)(const float* row, const Walk& walk, std::size_t count, void* out);
  };

  /// For bytes and for 16-bit words.
  std::array<Passes, 2> linear;
  /// Keys' kernel with a = -0.75, which is slightly sharper than the source.
  std::array<Passes, 2> cubic;
};

/// For the best instruction set that this CPU has.
[[nodiscard]] const WarpKernels& warp();

}  // namespace rpca::kernels
