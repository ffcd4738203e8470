#include "detect/polarity_sieve.hpp"

namespace rpca {
namespace {

void keep_side(Patch& patch, int sign) {
  BitMask kept = patch.mask.blank();
  for (int y = 0; y < patch.area.height; ++y) {
    const std::uint8_t* frame = patch.frame.row(0, y);
    const std::uint8_t* background = patch.background.row(0, y);
    patch.mask.for_each_run(y, true, [&](int first, int end) {
      for (int x = first; x < end; ++x) {
        if (sign * (frame[x] - background[x]) > 0) kept.fill(y, x, x + 1, true);
      }
    });
  }
  // Noise puts some of an object's rim on the other side. So a piece that touches that side must be a clear
  // change, and more than a thin line.
  BitMask clear = kept;
  (clear &= patch.evidence.changed) &= patch.evidence.core;
  patch.blobs.find(kept);
  const std::vector<int> clear_quads = patch.blobs.overlaps(clear);
  const std::vector<int> inner_quads = patch.blobs.overlaps(BitMask{kept}.erode(1));
  const std::vector<int> beside_rest = patch.blobs.overlaps((patch.mask -= kept).dilate(1));
  patch.blobs.fill(kept, false,
                   [&](int i) { return beside_rest[i] > 0 && (clear_quads[i] == 0 || inner_quads[i] == 0); });
  patch.mask = kept;
  patch.blobs.find(kept);
  patch.verdicts.assign(patch.blobs.regions().size(), {.is_object = true});
}

}  // namespace

Observation PolaritySieve::sift(const Observation& seen, Polarity polarity) {
  if (polarity == Polarity::kBoth) return seen;
  kept_ = seen.found;
  for (Patch& patch : kept_.patches) keep_side(patch, polarity == Polarity::kBrighter ? 1 : -1);
  return {seen.view, seen.light, kept_};
}

}  // namespace rpca
