#include "plate/layers.hpp"

#include <cstring>
#include <numeric>

#include "image/grid.hpp"
#include "linalg/quantile.hpp"
#include "video/cell_spreader.hpp"
#include "video/reducer.hpp"

namespace rpca {
namespace {

template <class Element>
void relight_row(const std::uint8_t* from, const std::uint8_t* centre, float gain, int peak, int count,
                 std::uint8_t* to) {
  const auto* in = reinterpret_cast<const Element*>(from);
  const auto* dark = reinterpret_cast<const Element*>(centre);
  auto* out = reinterpret_cast<Element*>(to);
  for (int i = 0; i < count; ++i) {
    const float lit = static_cast<float>(dark[i]) + gain * static_cast<float>(in[i] - dark[i]);
    out[i] = static_cast<Element>(
        std::clamp(static_cast<int>(lit + 0.5F), 0, peak));  // NOLINT(bugprone-incorrect-roundings)
  }
}

}  // namespace

std::vector<LayerPiece> plan_layers(std::span<const BitMask> shown, std::size_t layers) {
  std::vector<LayerPiece> pieces;
  std::vector<double> uses(shown.size());
  std::vector<std::size_t> order(shown.size());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t layer = 0; layer < layers; ++layer) {
    std::ranges::sort(order, {}, [&](std::size_t j) { return std::pair{j % layers == layer ? -1 : uses[j], j}; });
    BitMask gaps = shown[0].blank().invert();
    for (const std::size_t j : order) {
      BitMask cells = gaps;
      cells &= shown[j];
      if (!cells.any()) continue;
      gaps -= cells;
      if (j % layers != layer) uses[j] += static_cast<double>(cells.count()) / shown[j].count();
      pieces.push_back({j, layer, std::move(cells)});
      if (!gaps.any()) break;
    }
  }
  std::ranges::sort(pieces, {}, &LayerPiece::shot);
  return pieces;
}

float gain_between(const Frame& from, const Frame& to, const BitMask& common) {
  constexpr int kLeastLevel = 12;
  constexpr int kEnoughCells = 2000;
  const int black = black_of(from.format());
  const int step = static_cast<int>(std::sqrt(common.count() / kEnoughCells)) + 1;
  std::vector<float> ratios;
  for (int y = 0; y < common.size().height; y += step) {
    common.for_each_run(y, true, [&](int first, int end) {
      for (int x = first; x < end; x += step) {
        const int a = from.view().row(0, y)[x] - black;
        const int b = to.view().row(0, y)[x] - black;
        if (std::min(a, b) >= kLeastLevel) ratios.push_back(static_cast<float>(b) / static_cast<float>(a));
      }
    });
  }
  return ratios.empty() ? 1 : median_of(ratios);
}

void paste_cells(const Layout& layout, const Frame& from, const BitMask& cells, float gain, Frame& to) {
  const auto relight = layout.element_bytes() == 1 ? relight_row<std::uint8_t> : relight_row<std::uint16_t>;
  std::array<std::vector<std::uint8_t>, kMaxPlanes> centres;
  for (int plane = 0; plane < layout.plane_count(); ++plane) centres[plane] = layout.solid_row(plane, layout.centre());
  for_elements_of_cells(layout, cells, [&](int plane, int y, int first, int count) {
    const int offset = first * layout.element_bytes();
    relight(from.view().row(plane, y) + offset, &centres[plane][offset], gain, layout.peak(), count,
            to.view().row(plane, y) + offset);
  });
}

void paste_shot(const Layout& layout, const Shot& from, const BitMask& cells, float gain, Shot& to) {
  paste_cells(layout, from.picture.full, cells, gain, to.picture.full);
  for (int y = 0; y < to.motion.rows && !from.motion.empty(); ++y) {
    cells.for_each_run(
        y, true, [&](int first, int end) { std::memcpy(to.motion[y] + first, from.motion[y] + first, end - first); });
  }
}

void fill_unseen(const Geometry& geometry, std::span<Shot> shots) {
  const auto is_whole = [](const Shot& shot) { return shot.unseen.size().empty(); };
  if (std::ranges::all_of(shots, is_whole)) return;
  std::vector<BitMask> shown;
  std::vector<float> gains;
  for (Shot& shot : shots) {
    shown.push_back(BitMask{is_whole(shot) ? BitMask{size_of(geometry.grid.format())} : shot.unseen}.invert());
    gains.push_back(gain_between(shot.picture.grid, shots[0].picture.grid, shown.back()));
    shot.motion = shot.motion.clone();  // neighbours share theirs
  }
  for (const auto& [shot, layer, cells] : plan_layers(shown, shots.size())) {
    if (shot != layer) paste_shot(geometry.full, shots[shot], cells, gains[shot] / gains[layer], shots[layer]);
  }
  for (Shot& shot : shots) {
    if (is_whole(shot)) continue;
    Reducer{geometry.full, geometry.full.cell()}(shot.picture.full.view(), shot.picture.grid.view());
    shot.unseen = {};
  }
}

}  // namespace rpca
