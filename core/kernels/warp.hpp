#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// Kernels that read a plane along a straight line, between its elements.
namespace rpca::kernels {

/// The source of a warp has this many more elements on each side, so that no read needs a test.
inline constexpr int kWarpMargin = 3;

struct WarpRow {
  const void* source = nullptr;  ///< the first element of the margin
  int stride = 0;                ///< in elements
  int width = 0;                 ///< without the margin. Places further out read the edge.
  int height = 0;
  /// Element i is read at (x / w, y / w) of `start + i * step`, where the source's first element is at (0, 0).
  std::array<float, 3> start{};
  std::array<float, 3> step{};
  float peak = 0;
};

struct WarpKernels {
  using Kernel = void (*)(const WarpRow& row, std::size_t count, void* out);

  /// For bytes and for 16-bit words.
  std::array<Kernel, 2> linear;
  /// Keys' kernel with a = -0.75, which is slightly sharper than the source.
  std::array<Kernel, 2> cubic;
};

/// For the best instruction set that this CPU has.
[[nodiscard]] const WarpKernels& warp();

}  // namespace rpca::kernels
