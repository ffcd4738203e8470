#include "video/level_finder.hpp"

#include <algorithm>
#include <bit>

namespace rpca {

std::optional<Levels> LevelFinder::measure(const Layout& layout, ConstFrameView frame) {
  const VideoFormat& format = layout.format();
  if (format.pixel->bits != 16 || format.pixel->model != ColourModel::kGrey) return std::nullopt;
  const bool first = !range_;
  if (first) range_ = {layout.peak(), 0};
  for (int y = 0; y < format.height; y += 2 * layout.cell())
    layout.kernels().extend_range(frame.row(0, y), format.width, *range_);
  const auto [least, greatest] = *range_;
  const Levels now = layout.levels();
  if (!first && least >= now.floor && greatest < now.floor + (256 << now.shift)) return std::nullopt;

  const auto shift_for = [](int span) {
    return std::max(static_cast<int>(std::bit_width(static_cast<unsigned>(span))) - 8, 0);
  };
  const int band = greatest - least;
  if (band == 0 || band > greatest / 8) return Levels{0, shift_for(greatest)};
  // A narrow band gets room on both sides, for drift and for objects.
  const int shift = shift_for(3 * band);
  return Levels{std::max((least + greatest - (256 << shift)) / 2, 0), shift};
}

}  // namespace rpca
