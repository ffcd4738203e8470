#include "detect/shadows.hpp"

#include <cmath>

#include "detect/texture.hpp"

namespace rpca {

namespace {

// A shadow hangs on an object if this share of their region is solid.
constexpr double kSolidShare = 0.3;
// The share of the background's texture that shows through a shadow, even after compression.
constexpr float kShowingShare = 0.4F;

}  // namespace

void remove_shadows(const Evidence& evidence, const Regions& wholes, const Registration& view, const Light& light,
                    BitMask& mask) {
  // What lies between solid parts belongs to them: a shadow sticks out.
  BitMask solid = evidence.solid;
  solid.close(BitMask::kMaxRadius) &= mask;
  BitMask shade = mask;
  shade -= solid;
  Regions patches;
  patches.find(shade);
  BitMask inside = mask;
  const std::vector<Texture> textures = compare_textures(patches, view, light, inside.erode(2));
  const std::vector<int> edges = patches.overlaps(evidence.new_edges);

  const std::vector<int> solid_cells = wholes.overlaps(solid);
  BitMask anchored = mask.blank();
  wholes.fill(anchored, true, [&](int i) { return solid_cells[i] > kSolidShare * wholes.regions()[i].area; });
  const std::vector<int> attached = patches.overlaps(anchored);

  patches.fill(mask, false, [&](int i) {
    const Texture& texture = textures[i];
    const auto area = static_cast<float>(patches.regions()[i].area);
    if (texture.is_telling()) return texture.shared > kShowingShare * texture.known;
    return attached[i] > 0 || static_cast<float>(edges[i]) < 2 * std::sqrt(area);
  });
}

}  // namespace rpca
