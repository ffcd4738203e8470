#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "kernels/video.hpp"

namespace rpca {

/// A fixed rearrangement of a row of bytes. It stands in for all packing, unpacking and resampling code.
class Gather {
 public:
  Gather() = default;
  /// out[i] = in[source(i)] for i below `count`, or 0 where source(i) is negative.
  Gather(int count, const std::function<int(int)>& source);

  [[nodiscard]] bool moves() const { return !steps_.empty(); }

  /// Returns the rearranged row, which is `in` itself if nothing moves. Both rows need kernels::kRowSlack.
  const std::uint8_t* operator()(const std::uint8_t* in, std::uint8_t* out) const;
  /// The same for its first `count` bytes.
  const std::uint8_t* operator()(const std::uint8_t* in, std::size_t count, std::uint8_t* out) const;

 private:
  std::vector<kernels::GatherStep> steps_;
  std::vector<std::uint8_t> picks_;
};

/// Asks for a row ahead of its use. The processor foresees long rows by itself, but not the next short one of a patch.
inline void prefetch_row(const void* row, std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  for (std::size_t at = 0; at < bytes + kCacheLine - 1; at += kCacheLine)
    __builtin_prefetch(static_cast<const char*>(row) + at);
}

/// Working space for one row, with the slack that the kernels need.
[[nodiscard]] inline std::vector<std::uint8_t> scratch_row(std::size_t bytes) {
  return std::vector<std::uint8_t>(bytes + kernels::kRowSlack);
}

}  // namespace rpca
