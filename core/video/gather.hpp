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

 private:
  std::vector<kernels::GatherStep> steps_;
  std::vector<std::uint8_t> picks_;
};

/// Working space for one row, with the slack that the kernels need.
[[nodiscard]] inline std::vector<std::uint8_t> scratch_row(std::size_t bytes) {
  return std::vector<std::uint8_t>(bytes + kernels::kRowSlack);
}

}  // namespace rpca
