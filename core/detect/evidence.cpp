#include "detect/evidence.hpp"

#include <algorithm>
#include <cmath>

#include "image/grid.hpp"

namespace rpca {
namespace {

using kernels::kUnitScore;
using kernels::Tolerance;

// Of a quad, in full-range levels, at the middle sensitivity.
constexpr Tolerance kLumaTolerance{.base = 2.5F, .slope = 0.065F, .noise_share = 2.6F};
constexpr Tolerance kColourTolerance{.base = 6, .slope = 0, .noise_share = 2.3F};
constexpr Tolerance kEdgeTolerance{.base = 8, .slope = 0.6F, .noise_share = 2};
// Noise is known for cells. A quad has this many times as much, if it is a quarter of one.
constexpr float kQuadNoise = 1.25F;

// Such a cell wakes at this share of a quad's tolerance, since a small object fills only a part of it.
constexpr float kWakingShare = 0.7F;
constexpr float kWakingNoiseShare = 2.8F;

// A quad's score counts from the first of these and up to the second, so that no speck carries its square alone.
constexpr float kLowestScore = 0.45F;
constexpr float kHighestScore = 3;
// Scores, averaged over 3x3 quads.
constexpr int kFaintScore = 26;
constexpr int kChangedScore = 62;
constexpr int kUnshadedScore = 62;
constexpr int kStrongScore = 106;
// A quad is fringe below this share of the greatest difference next to it.
constexpr float kFringeShare = 0.2F;

constexpr std::size_t kBytesPerQuad = 48;

void pool_scores(Patch& patch, int first, int end) {
  const kernels::DetectKernels& kernels = kernels::detect();
  const auto [width, height] = patch.area.size();
  Evidence& evidence = patch.evidence;
  std::vector<std::uint8_t> pooled = scratch_row(width);
  for (int y = first; y < end; ++y) {
    kernels.pool(rows_around(patch.scores, kChange, y, height), width, pooled.data());
    evidence.faint.set_row(y, pooled.data(), kFaintScore);
    if (!evidence.faint.any_in_row(y)) continue;
    evidence.changed.set_row(y, pooled.data(), kChangedScore);
    evidence.strong.set_row(y, pooled.data(), kStrongScore);
    kernels.pool(rows_around(patch.scores, kUnshaded, y, height), width, pooled.data());
    evidence.unshaded.set_row(y, pooled.data(), kUnshadedScore);
    kernels.near_peak(rows_around(patch.scores, kDistance, y, height), kFringeShare, width, pooled.data());
    evidence.core.set_row(y, pooled.data(), 1);
  }
}

}  // namespace

Tolerances::Tolerances(const Layout& layout, const Light& light, const Noise& noise, double sensitivity,
                       float deepest_shadow)
    : noise_{noise}, quads_in_cell_{layout.cell() / kQuad} {
  const VideoFormat& grid = light.background.format();
  // Each quarter of the sensitivity's range is a factor of 1.7 in all tolerances.
  const auto scale = static_cast<float>(std::exp2(3 * (0.5 - sensitivity)));
  const float level = grid.full_range ? 1 : 219.0F / 255;
  const auto scaled = [&](const Tolerance& usual, float extra_noise, float noise_factor) {
    return Tolerance{scale * (usual.base * level + usual.noise_share * extra_noise), scale * usual.slope,
                     scale * usual.noise_share * noise_factor};
  };
  const float quad_noise = quads_in_cell_ > 1 ? kQuadNoise : 1;
  quads_ = {.compared = {.black = static_cast<float>(black_of(grid)),
                         .luma = scaled(kLumaTolerance, light.extra_noise, quad_noise),
                         .colour = scaled(kColourTolerance, light.extra_colour, quad_noise)},
            .edge = scaled(kEdgeTolerance, light.extra_noise, quad_noise),
            .deepest_shadow = deepest_shadow,
            .lowest_score = kLowestScore,
            .highest_score = kHighestScore};
  const auto waking = [&, share = quads_in_cell_ > 1 ? kWakingShare : 1](const Tolerance& usual, float extra_noise) {
    return scaled({share * usual.base, share * usual.slope, kWakingNoiseShare}, extra_noise, 1);
  };
  cells_ = {.black = quads_.compared.black,
            .luma = waking(kLumaTolerance, light.extra_noise),
            .colour = waking(kColourTolerance, light.extra_colour)};
}

void Tolerances::find_awake(const Registration& view, const Light& light, BitMask& awake) const {
  const auto [width, height] = awake.size();
  for_each_band(height, 10 * width, [&, width = width](int first, int end) {
    std::vector<std::uint8_t> flags = scratch_row(width);
    kernels::ComparedRow row = cells_;
    for (int y = first; y < end; ++y) {
      row.frame = components_of(view.grid, y);
      row.background = components_of(light.background, y);
      row.luma_noise = noise_.luma[y];
      row.colour_noise = noise_.colour[y];
      kernels::detect().stands_out(row, width, flags.data());
      awake.set_row(y, flags.data(), 1);
    }
  });
}

bool Tolerances::weigh(Patch& patch) const {
  const BitMask none{patch.area.size()};
  patch.evidence = {none, none, none, none, none, none};
  const std::size_t cost = kBytesPerQuad * patch.area.width;
  for_each_band(patch.area.height, cost, [&](int first, int end) { score(patch, first, end); });
  for_each_band(patch.area.height, cost / 4, [&](int first, int end) { pool_scores(patch, first, end); });
  return patch.evidence.changed.any();
}

void Tolerances::score(Patch& patch, int first, int end) const {
  const cv::Rect area = patch.area;
  std::vector<std::uint8_t> edges = scratch_row(area.width);
  std::vector<std::int16_t> luma_noise(edges.size());
  std::vector<std::int16_t> colour_noise(edges.size());
  const auto spread = [&](const cv::Mat1s& noise, int y, std::int16_t* quads) {
    const std::int16_t* cells = noise[(area.y + y) / quads_in_cell_] + area.x / quads_in_cell_;
    if (quads_in_cell_ == 1) {
      std::copy_n(cells, area.width, quads);
    } else {
      for (std::ptrdiff_t x = 0; x < (area.width + 1) / 2; ++x) quads[2 * x] = quads[2 * x + 1] = cells[x];
    }
  };
  kernels::EvidenceRow row = quads_;
  row.compared.luma_noise = luma_noise.data();
  row.compared.colour_noise = colour_noise.data();
  row.new_edge = edges.data();
  for (int y = first; y < end; ++y) {
    if (y == first || y % quads_in_cell_ == 0) {
      spread(noise_.luma, y, luma_noise.data());
      spread(noise_.colour, y, colour_noise.data());
    }
    for (int c = 0; c < kMaxPlanes; ++c) {
      row.compared.frame[c] = patch.frame.row(c, y);
      row.compared.background[c] = patch.background.row(c, y);
    }
    const int above = std::max(y - 1, 0);
    const int below = std::min(y + 1, area.height - 1);
    row.frame_around = {patch.frame.row(0, above), patch.frame.row(0, below)};
    row.background_around = {patch.background.row(0, above), patch.background.row(0, below)};
    row.change = patch.scores.row(kChange, y);
    row.unshaded = patch.scores.row(kUnshaded, y);
    row.distance = patch.scores.row(kDistance, y);
    kernels::detect().evidence(row, area.width);
    patch.evidence.new_edges.set_row(y, edges.data(), 1);
    for (std::uint8_t* scores : {row.change, row.unshaded, row.distance}) repeat_ends(scores, area.width);
  }
}

}  // namespace rpca
