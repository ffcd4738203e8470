#include "plate/median.hpp"

#include "kernels/plate.hpp"
#include "parallel/tasks.hpp"

namespace rpca {
namespace {

Frame weighted_median(const Layout& layout, std::span<const ConstFrameView> samples, std::span<const float> gains,
                      std::span<const cv::Mat1b> weights) {
  Frame median{layout.format()};
  const FrameView out = median.view();
  const auto kernel = layout.element_bytes() == 1 ? kernels::plate().median_of_bytes : kernels::plate().median_of_words;
  for (int index = 0; index < layout.plane_count(); ++index) {
    const PlaneLayout& plane = layout.plane(index);
    const std::vector<std::uint8_t> centre = layout.solid_row(index, layout.centre());
    for_each_band(plane.rows, centre.size() * samples.size(), [&](int first, int end) {
      std::vector cells(samples.size(), scratch_row(layout.format().width));
      std::vector elements(samples.size(), scratch_row(plane.elements));
      std::vector<const std::uint8_t*> weight_rows(samples.size(), elements[0].data());
      std::vector<const void*> rows(samples.size());
      for (int y = first, last_cell_row = -1; y < end; ++y) {
        const int cell_row = (y << plane.shift_y) / layout.cell();
        for (std::size_t j = 0; j < weights.size() && cell_row != last_cell_row; ++j) {
          std::copy_n(weights[j][cell_row], weights[j].cols, cells[j].data());
          weight_rows[j] = plane.from_cells(cells[j].data(), elements[j].data());
        }
        last_cell_row = cell_row;
        std::ranges::transform(samples, rows.begin(), [&](ConstFrameView sample) { return sample.row(index, y); });
        kernel({rows, gains, weight_rows, centre.data(), layout.format().pixel->bits}, plane.elements,
               out.row(index, y));
      }
    });
  }
  return median;
}

}  // namespace

Frame median_grid(const Geometry& geometry, std::span<const Witness> witnesses, std::span<const cv::Mat1b> weights) {
  std::vector<ConstFrameView> samples;
  for (const Witness& witness : witnesses) samples.push_back(witness.grid().view());
  return weighted_median(geometry.grid, samples, std::vector<float>(samples.size(), 1), weights);
}

Frame median_picture(const Geometry& geometry, std::span<const Witness> witnesses, std::span<const cv::Mat1b> weights) {
  std::vector<ConstFrameView> samples;
  std::vector<float> gains;
  for (const Witness& witness : witnesses) {
    samples.push_back(witness.picture->full.view());
    gains.push_back(witness.gain);
  }
  return weighted_median(geometry.full, samples, gains, weights);
}

}  // namespace rpca
