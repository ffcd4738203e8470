#pragma once

#include <vector>

#include "image/bit_mask.hpp"
#include "parallel/tasks.hpp"
#include "video/layout.hpp"

namespace rpca {

/// Turns the row of cells that a plane's row lies in into a byte for each of its elements.
class CellSpreader {
 public:
  CellSpreader(const Layout& layout, int plane)
      : plane_{layout.plane(plane)},
        cell_{layout.cell()},
        cells_{scratch_row(layout.format().width)},
        elements_{scratch_row(plane_.elements)} {}

  [[nodiscard]] int cell_row(int y) const { return (y << plane_.shift_y) / cell_; }

  const std::uint8_t* operator()(const BitMask& cells, int y) {
    cells.get_row(cell_row(y), cells_.data());
    return plane_.from_cells(cells_.data(), elements_.data());
  }

 private:
  const PlaneLayout& plane_;
  int cell_;
  std::vector<std::uint8_t> cells_;
  std::vector<std::uint8_t> elements_;
};

/// Calls work(plane, y, first, count) for the elements of each run of set cells.
template <class Work>
void for_elements_of_cells(const Layout& layout, const BitMask& cells, const Work& work) {
  for (int index = 0; index < layout.plane_count(); ++index) {
    const PlaneLayout& plane = layout.plane(index);
    for (int y = 0; y < plane.rows; ++y) {
      cells.for_each_run((y << plane.shift_y) / layout.cell(), true, [&](int first, int end) {
        const int start = plane.elements_in(first * layout.cell());
        work(index, y, start, std::min(plane.elements_in(end * layout.cell()), plane.elements) - start);
      });
    }
  }
}

/// Calls work(plane, y, set) for each row that meets a set cell; `set` has a byte for each element.
template <class Work>
void for_rows_with_cells(const Layout& layout, const BitMask& cells, const Work& work) {
  for (int plane = 0; plane < layout.plane_count(); ++plane) {
    for_each_band(layout.plane(plane).rows, layout.row_bytes(), [&](int first, int end) {
      CellSpreader spread{layout, plane};
      for (int y = first; y < end; ++y) {
        if (cells.any_in_row(spread.cell_row(y))) work(plane, y, spread(cells, y));
      }
    });
  }
}

}  // namespace rpca
