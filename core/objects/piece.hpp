#pragma once

#include <span>

#include "detect/patch.hpp"

namespace rpca {

[[nodiscard]] inline cv::Point2f middle_of(cv::Rect2f box) { return (box.tl() + box.br()) / 2; }

/// One connected part of the mask. It is valid for as long as the frame's patches are.
struct Piece {
  /// Calls visit(quad) for at most `most` quads of the patch that are spread evenly over the piece.
  template <class Visit>
  void sample(int most, const Visit& visit) const {
    const int step = (blob.area + most - 1) / most;
    // Each sample lies at another place within its step, or those of a rectangle could all fall in one column.
    constexpr std::uint8_t kGoldenTurn = 158;
    std::uint8_t phase = 128;
    int start = 0;
    int next = step / 2;
    int passed = 0;
    for (const Regions::Run& run : runs) {
      const int end = passed + run.end - run.first;
      for (; next < end; next = start + phase * step / 256) {
        visit(cv::Point{run.first + next - passed, run.y});
        start += step;
        phase += kGoldenTurn;
      }
      passed = end;
    }
  }

  Blob blob;  ///< in quads of the whole frame, in the model's place
  const Patch* patch = nullptr;
  std::span<const Regions::Run> runs;  ///< in the patch, from the top down
  float noise = 0;                     ///< the levels by which its cells usually differ from the background
  float stirred = 1;                   ///< the share of its cells that have just changed
};

}  // namespace rpca
