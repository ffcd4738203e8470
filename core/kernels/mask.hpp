#pragma once

#include <cstddef>
#include <cstdint>

// Kernels on masks of bits. Rows of bytes reach to a multiple of 64.
namespace rpca::kernels {

struct MaskKernels {
  /// Sets a bit for each of `count` bytes that is at least `least`, and clears the rest of the last word.
  void (*pack)(const std::uint8_t* bytes, std::uint8_t least, std::size_t count, std::uint64_t* bits);
  /// 255 for each set bit, else 0.
  void (*unpack)(const std::uint64_t* bits, std::size_t words, std::uint8_t* bytes);
  /// in | in << distance | in >> distance, as one long number. Reads a word before and after.
  void (*widen)(const std::uint64_t* in, int distance, std::size_t words, std::uint64_t* out);
  /// in[i - distance] | in[i] | in[i + distance]
  void (*thicken)(const std::uint64_t* in, std::size_t distance, std::size_t words, std::uint64_t* out);
  /// The value of most of each 3x3 square, in rows of `stride` words. Reads a row and a word before and after.
  void (*vote)(const std::uint64_t* in, std::size_t stride, std::size_t words, std::uint64_t* out);
};

/// For the best instruction set that this CPU has.
[[nodiscard]] const MaskKernels& mask();

}  // namespace rpca::kernels
