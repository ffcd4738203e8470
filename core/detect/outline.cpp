#include "detect/outline.hpp"

#include <algorithm>

#include "detect/silhouette.hpp"
#include "image/grid.hpp"

namespace rpca {
namespace {

// A pixel on the rim belongs to the object if it has this share of the contrast there, and at least these levels.
constexpr float kContrastShare = 0.3F;
constexpr int kLeastContrast = 18;

}  // namespace

Outliner::Outliner(const Layout& layout) : layout_{layout} {
  const PixelFormat& pixel = *layout.format().pixel;
  for (int c = 0; c < (pixel.model == ColourModel::kRgb ? 3 : 1); ++c) {
    brightness_.emplace_back(layout.format().width,
                             [&](int x) { return pixel.components[c].offset + x * pixel.components[c].step; });
  }
}

BitMask Outliner::trace(const Patch& patch, ConstFrameView frame) const {
  const cv::Size size = patch.area.size();
  const int width = kQuad * size.width;
  const int elements = layout_.plane(0).elements_in(width);
  const ConstFrameView shown = layout_.part(frame, patch.area.tl() * kQuad);
  const BitMask mask = silhouette_of(patch);
  // What changed and was left out, such as a shadow, stays out.
  BitMask reach = mask;
  (reach.dilate(1) -= patch.evidence.changed) |= mask;
  BitMask rim = reach;
  rim -= BitMask{mask}.erode(1);

  BitMask pixels{size * kQuad};
  for_each_band(size.height, 8 * elements, [&](int first, int end) {
    std::vector<std::uint8_t> inside = scratch_row(size.width);
    std::vector<std::uint8_t> on_rim = inside;
    std::vector<std::uint8_t> cutoffs = scratch_row(width);
    std::vector<std::uint8_t> unpacked = cutoffs;
    std::vector<std::uint8_t> marks = cutoffs;
    std::vector<std::uint8_t> distance = scratch_row(elements);
    for (int y = first; y < end; ++y) {
      if (!reach.any_in_row(y)) continue;
      for (int row = kQuad * (y + 2); row < kQuad * std::min(y + 3, end); ++row) {
        prefetch_row(shown.row(0, row), elements * layout_.element_bytes());
      }
      mask.get_row(y, inside.data());
      rim.get_row(y, on_rim.data());
      kernels::detect().cutoffs(
          {rows_around(patch.frame, 0, y, size.height), rows_around(patch.background, 0, y, size.height), inside.data(),
           on_rim.data(), kContrastShare, static_cast<std::uint8_t>(kLeastContrast)},
          size.width, cutoffs.data());
      for (int row = kQuad * y; row < kQuad * (y + 1); ++row) {
        layout_.kernels().distance(shown.row(0, row), patch.pixels.row(0, row), layout_.levels().shift, elements,
                                   distance.data());
        std::fill_n(marks.begin(), width, 0);
        for (const Gather& component : brightness_) {
          kernels::video().mark_at_least(component(distance.data(), width, unpacked.data()), cutoffs.data(), width,
                                         marks.data());
        }
        pixels.set_row(row, marks.data(), 1);
      }
    }
  });
  return std::move(pixels.smooth());
}

}  // namespace rpca
