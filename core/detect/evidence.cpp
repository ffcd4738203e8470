#include "detect/evidence.hpp"

#include <algorithm>
#include <cmath>

#include "image/grid.hpp"
#include "parallel/tasks.hpp"

namespace rpca {
namespace {

// In full-range levels, at the middle sensitivity.
constexpr kernels::Tolerance kLumaTolerance{.base = 3.5F, .slope = 0.06F, .noise_share = 2.3F};
constexpr kernels::Tolerance kColourTolerance{.base = 5, .slope = 0, .noise_share = 2.3F};
constexpr kernels::Tolerance kEdgeTolerance{.base = 7, .slope = 0.4F, .noise_share = 1.6F};

// Scores, averaged over 5x5 cells.
constexpr std::uint8_t kChangedScore = kernels::kUnitScore - 1;
constexpr std::uint8_t kStrongScore = kernels::kUnitScore * 13 / 8;
// A cell is fringe below this share of the greatest difference near it.
constexpr float kFringeShare = 0.3F;

kernels::EvidenceRow tolerances(const Registration& view, const Light& light, double sensitivity) {
  const bool full_range = view.grid.format().full_range;
  // Each quarter of the sensitivity's range is a factor of 1.7 in all tolerances.
  const auto scale = static_cast<float>(std::exp2(3 * (0.5 - sensitivity)));
  const float level = full_range ? 1 : 219.0F / 255;
  const auto scaled = [&](const kernels::Tolerance& usual, float extra_noise) {
    return kernels::Tolerance{scale * (usual.base * level + usual.noise_share * extra_noise), scale * usual.slope,
                              scale * usual.noise_share};
  };
  return {.black = full_range ? 0.0F : 16.0F,
          .luma = scaled(kLumaTolerance, light.extra_noise),
          .colour = scaled(kColourTolerance, light.extra_colour),
          .edge = scaled(kEdgeTolerance, light.extra_noise),
          .deepest_shadow = 0.4F,
          .lowest_score = 0.6F,
          .highest_score = 2.5F};  // so that no speck or raindrop carries its square alone
}

}  // namespace

Evidence::Evidence(cv::Size cells)
    : changed{cells},
      strong{cells},
      solid{cells},
      new_edges{cells},
      core{cells},
      change_{padded_plane(cells)},
      solid_{padded_plane(cells)},
      distance_{padded_plane(cells)},
      row_has_change_(cells.height) {}

void Evidence::gather(const Registration& view, const Light& light, const Noise& noise, double sensitivity) {
  for (BitMask* bits : {&changed, &strong, &solid, &new_edges, &core}) bits->clear();
  score(view, light, noise, sensitivity);
  for_each_band(change_.rows, 16 * change_.cols, [&](int first, int end) { pool(first, end); });
}

void Evidence::score(const Registration& view, const Light& light, const Noise& noise, double sensitivity) {
  const int width = change_.cols;
  const cv::Mat1b frame = plane_of(view.grid);
  const cv::Mat1b background = plane_of(light.background);
  for_each_band(change_.rows, 24 * width, [&](int first, int end) {
    std::vector<std::uint8_t> edges = scratch_row(width);
    kernels::EvidenceRow row = tolerances(view, light, sensitivity);
    row.new_edge = edges.data();
    for (int y = first; y < end; ++y) {
      const int above = std::max(y - 1, 0);
      const int below = std::min(y + 1, change_.rows - 1);
      row.frame = components_of(view.grid, y);
      row.background = components_of(light.background, y);
      row.frame_around = {frame[above], frame[below]};
      row.background_around = {background[above], background[below]};
      row.luma_noise = noise.luma[y];
      row.colour_noise = noise.colour[y];
      row.change = change_[y];
      row.solid = solid_[y];
      row.distance = distance_[y];
      row_has_change_[y] = kernels::mask().evidence(row, width);
      if (row_has_change_[y] != 0) new_edges.set_row(y, edges.data(), 1);
      for (std::uint8_t* scores : {row.change, row.solid, row.distance}) {
        scores[0] = scores[std::min(1, width - 1)];
        scores[width - 1] = scores[std::max(width - 2, 0)];
      }
    }
  });
}

void Evidence::pool(int first, int end) {
  const kernels::MaskKernels& kernels = kernels::mask();
  const int width = change_.cols;
  std::vector<std::uint8_t> work = scratch_row(width);
  std::vector<std::uint8_t> pooled = scratch_row(width);
  for (int y = first; y < end; ++y) {
    const auto rows = row_has_change_.begin();
    if (std::none_of(rows + std::max(y - 2, 0), rows + std::min(y + 3, change_.rows), std::identity{})) continue;
    kernels.box_mean(rows_around(change_, y), width, work.data(), pooled.data());
    changed.set_row(y, pooled.data(), kChangedScore);
    if (!changed.any_in_row(y)) continue;
    strong.set_row(y, pooled.data(), kStrongScore);
    kernels.box_mean(rows_around(solid_, y), width, work.data(), pooled.data());
    solid.set_row(y, pooled.data(), kChangedScore);
    kernels.near_peak(rows_around(distance_, y), kFringeShare, width, work.data(), pooled.data());
    core.set_row(y, pooled.data(), 1);
  }
}

}  // namespace rpca
