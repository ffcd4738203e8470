#include "stream/shadows.hpp"

#include <cmath>

#include "stream/texture.hpp"
#include "stream/tune.hpp"

namespace rpca {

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
    if (texture.is_telling()) return texture.shared > TUNE(s_slope, 0.4) * texture.known;
    return attached[i] > 0 || static_cast<float>(edges[i]) < TUNE(s_soft, 2) * std::sqrt(area);
  });
}

}  // namespace rpca
