#include "stream/shadows.hpp"

#include <cmath>

#include "image/grid.hpp"
#include "image/regions.hpp"
#include "stream/tune.hpp"

namespace rpca {
namespace {

struct Texture {
  int samples = 0;
  float known = 0;   // the sum of the background's squared slopes, dimmed as the frame is
  float shared = 0;  // and of their products with the frame's
};

std::vector<Texture> compare_textures(const Regions& patches, const Observation& seen, const BitMask& inside) {
  std::vector<Texture> textures(patches.regions().size());
  const cv::Mat1b frame = plane_of(seen.grid);
  const cv::Mat1b background = plane_of(seen.background);
  const int dark = seen.grid.format().full_range ? -4 : 12;
  for (const Regions::Run& run : patches.runs()) {
    const int y = run.y;
    if (y % 2 == 0 || y + 1 == frame.rows) continue;
    Texture& texture = textures[run.region];
    for (int x = run.first | 1; x + 1 < run.end; x += 2) {
      if (!inside.at({x, y})) continue;
      const auto slopes = [&](const cv::Mat1b& of) { return cv::Point{of(y, x + 1) - of(y, x - 1), of(y + 1, x) - of(y - 1, x)}; };
      const float ratio = static_cast<float>(std::max(frame(y, x) - dark, 1)) / static_cast<float>(std::max(background(y, x) - dark, 1));
      const cv::Point known = slopes(background);
      ++texture.samples;
      texture.known += ratio * ratio * static_cast<float>(known.dot(known));
      texture.shared += ratio * static_cast<float>(known.dot(slopes(frame)));
    }
  }
  return textures;
}

}  // namespace

void remove_shadows(const Evidence& evidence, const Observation& seen, BitMask& mask) {
  // What lies between solid parts belongs to them: a shadow sticks out.
  BitMask solid = evidence.solid;
  solid.open(TUNE(s_open, 0)).close(TUNE(s_close, 7)) &= mask;
  BitMask shade = mask;
  shade -= solid;
  Regions patches;
  patches.find(shade);
  BitMask inside = mask;
  const std::vector<Texture> textures = compare_textures(patches, seen, inside.erode(2));
  const std::vector<int> edges = patches.overlaps(evidence.new_edges);

  Regions wholes;
  wholes.find(mask);
  const std::vector<int> solid_cells = wholes.overlaps(solid);
  BitMask anchored{mask.size()};
  wholes.fill(anchored, true, [&](int i) { return solid_cells[i] > TUNE(s_share, 0.3) * wholes.regions()[i].area; });
  const std::vector<int> attached = patches.overlaps(anchored);

  patches.fill(mask, false, [&](int i) {
    const Texture& texture = textures[i];
    const auto area = static_cast<float>(patches.regions()[i].area);
    if (texture.samples >= TUNE(s_n, 6) && texture.known > TUNE(s_tex, 10) * static_cast<float>(texture.samples)) {
      return texture.shared > TUNE(s_slope, 0.4) * texture.known;
    }
    const bool rim = texture.samples < TUNE(s_rim, 0);
    return !rim && (attached[i] > 0 || static_cast<float>(edges[i]) < TUNE(s_soft, 2) * std::sqrt(area));
  });
}

}  // namespace rpca
