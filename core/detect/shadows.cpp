#include "detect/shadows.hpp"

#include <cmath>
#include <numeric>

#include "detect/texture.hpp"

namespace rpca {
namespace {

// Sizes are in quads.
constexpr float kRememberedQuads = 20'000;
// A depth is usual once this many quads, and this share of all, have had it.
constexpr float kUsualQuads = 500;
constexpr float kUsualShare = 0.3F;
// Dark clothing leaves as little light as a deep shadow, so only a scene that has such shadows gets a lower bound.
constexpr float kDeepestShadow = 0.42F;
constexpr float kDeeperThanUsual = 0.7F;

// A pool of light is this far from side to middle, and shows the texture with this squared correlation.
constexpr int kPoolRadius = 2;
constexpr int kPoolSamples = 20;
constexpr float kPoolCorrelation = 0.4F;
// A smaller region may be a dim object, which barely hides the texture behind it.
constexpr int kLeastLitRegion = 200;

// A shadow's own outline is an edge too, so only edges this far inside make an object solid.
constexpr int kInnerEdge = 2;
constexpr int kSolidClosing = 4;
// A shadow hangs on an object if this share of their region is solid.
constexpr double kSolidShare = 0.4;
// The share of the background's texture that shows through a shadow, even after compression, and through a usual one.
constexpr float kShowingShare = 0.4F;
constexpr float kUsualShowingShare = 0.2F;
// An even piece has this share of at least this many quads at one depth.
constexpr float kEvenShare = 0.4F;
constexpr int kLeastEvenQuads = 12;
// Clothing stands and a shadow lies: it is this many times wider than high, and surely so at the second figure.
constexpr float kLying = 1;
constexpr float kSurelyLying = 2;
// A soft piece has fewer edges than this many times the root of its area. A sharp outline has four.
constexpr double kSoftOutline = 2;
// A smaller piece with a soft outline may as well be a blurred or distant object.
constexpr int kLeastSoftShadow = 200;

// A connected piece of the mask that is darker than the background and has its colour.
struct Shade {
  Regions::Region region;
  Texture texture;
  float depth = 0;  // the share of the light that most of it has
  bool even = false;
  bool attached = false;
  int edges = 0;

  [[nodiscard]] bool lies(float ratio) const {
    return static_cast<float>(region.box.width) > ratio * static_cast<float>(region.box.height);
  }
  [[nodiscard]] bool is_sure() const {
    return even && attached && lies(kSurelyLying) && (!texture.is_telling() || texture.shows_through(kShowingShare));
  }
  [[nodiscard]] bool is_shadow(const ShadowDepths& usual) const {
    const bool as_usual = even && lies(kLying) && usual.is_usual(depth);
    if (texture.is_telling()) return texture.shows_through(as_usual ? kUsualShowingShare : kShowingShare);
    if (attached || as_usual) return lies(kLying);
    return region.area > kLeastSoftShadow && edges < kSoftOutline * std::sqrt(region.area);
  }
};

void measure_depths(const Regions& pieces, const Patch& patch, std::vector<Shade>& shades) {
  constexpr int kBins = 20;
  std::vector<std::array<int, kBins + 2>> counts(shades.size());
  for (const Regions::Run& run : pieces.runs()) {
    for (int x = run.first; x < run.end; ++x) {
      ++counts[run.region][std::min(static_cast<int>(kBins * patch.light_ratio({x, run.y})), kBins + 1)];
    }
  }
  for (std::size_t i = 0; i < shades.size(); ++i) {
    const auto around = [&](int bin) { return counts[i][bin - 1] + counts[i][bin] + counts[i][bin + 1]; };
    int best = 1;
    for (int bin = 2; bin < kBins; ++bin)
      best = around(bin) + counts[i][bin] > around(best) + counts[i][best] ? bin : best;
    const int area = shades[i].region.area;
    shades[i].depth = (static_cast<float>(best) + 0.5F) / kBins;
    shades[i].even =
        area >= kLeastEvenQuads && static_cast<float>(around(best)) > kEvenShare * static_cast<float>(area);
  }
}

std::vector<Shade> describe(const Regions& pieces, const Patch& patch, const BitMask& inside, const BitMask& solid) {
  const Regions& wholes = patch.blobs;
  const std::vector<int> solid_quads = wholes.overlaps(solid);
  BitMask objects = solid.blank();
  wholes.fill(objects, true, [&](int i) { return solid_quads[i] > kSolidShare * wholes.regions()[i].area; });

  const std::vector<int> attached = pieces.overlaps(objects);
  const std::vector<int> edges = pieces.overlaps(patch.evidence.new_edges);
  const std::vector<Texture> textures = compare_textures(pieces, patch, inside);
  std::vector<Shade> shades(textures.size());
  for (std::size_t i = 0; i < shades.size(); ++i) {
    shades[i] = {.region = pieces.regions()[i], .texture = textures[i], .attached = attached[i] > 0, .edges = edges[i]};
  }
  measure_depths(pieces, patch, shades);
  return shades;
}

}  // namespace

void ShadowDepths::note(float depth, int quads) {
  quads_[std::clamp(static_cast<int>(depth * kBins), 0, kBins - 1)] += static_cast<float>(quads);
}

float ShadowDepths::total() const { return std::accumulate(quads_.begin(), quads_.end(), 0.0F); }

void ShadowDepths::add(const ShadowDepths& news) {
  const float kept = std::exp(-news.total() / kRememberedQuads);
  for (int bin = 0; bin < kBins; ++bin) quads_[bin] = kept * quads_[bin] + news.quads_[bin];
}

bool ShadowDepths::is_usual(float depth) const {
  const int bin = std::clamp(static_cast<int>(depth * kBins), 1, kBins - 2);
  return quads_[bin - 1] + quads_[bin] + quads_[bin + 1] > std::max(kUsualQuads, kUsualShare * total());
}

float ShadowDepths::deepest() const {
  const float commonest = (static_cast<float>(std::ranges::max_element(quads_) - quads_.begin()) + 0.5F) / kBins;
  return is_usual(commonest) ? std::min(kDeepestShadow, kDeeperThanUsual * commonest) : kDeepestShadow;
}

void remove_light(Patch& patch) {
  const auto is_small = [](const Regions::Region& blob) { return blob.area < kLeastLitRegion; };
  if (std::ranges::all_of(patch.blobs.regions(), is_small)) return;
  BitMask edges = patch.evidence.new_edges;
  edges.smooth();
  BitMask plain = patch.mask;
  (plain -= BitMask{edges}.dilate(1)).erode(kPoolRadius);
  if (!plain.any()) return;
  Regions pools;
  pools.find(plain.dilate(kPoolRadius));
  const std::vector<Texture> textures = compare_textures(pools, patch, plain);
  BitMask light = plain.blank();
  pools.fill(light, true,
             [&](int i) { return textures[i].samples > kPoolSamples && textures[i].correlates(kPoolCorrelation); });
  if (!light.any()) return;
  light.dilate(2) -= edges;
  patch.blobs.fill(light, false, [&](int i) { return is_small(patch.blobs.regions()[i]); });
  patch.blobs.find(patch.mask -= light);
}

ShadowDepths remove_shadows(Patch& patch, const ShadowDepths& usual) {
  BitMask inside = patch.mask;
  inside.erode(1);
  BitMask solid = inside;
  (solid.erode(kInnerEdge - 1) &= patch.evidence.new_edges).smooth() |= patch.evidence.unshaded;
  // What lies between solid parts belongs to them: a shadow sticks out.
  solid.close(kSolidClosing) &= patch.mask;
  BitMask shade = patch.mask;
  shade -= BitMask{solid}.dilate(1);
  if (!shade.any()) return {};

  ShadowDepths sure;
  BitMask shadows = shade.blank();
  // Leaves in `shade` the pieces that it does not judge.
  const auto judge = [&](const BitMask& bodies, bool needs_texture) {
    Regions pieces;
    pieces.find(shade);
    const std::vector<Shade> shades = describe(pieces, patch, inside, bodies);
    const auto is_judged = [&](int i) { return !needs_texture || shades[i].texture.is_telling(); };
    pieces.fill(shade, false, is_judged);
    pieces.fill(shadows, true, [&](int i) { return is_judged(i) && shades[i].is_shadow(usual); });
    for (int i = 0; i < std::ssize(shades); ++i) {
      if (is_judged(i) && shades[i].is_sure()) sure.note(shades[i].depth, shades[i].region.area);
    }
  };
  judge(solid, true);
  // On flat ground, what hangs below a solid part is legs.
  BitMask bodies = solid;
  bodies.run_down(BitMask{shade}.dilate(1) &= patch.mask);
  shade -= BitMask{bodies}.dilate(1);
  if (shade.any()) judge(bodies, false);
  if (shadows.any()) patch.blobs.find(patch.mask -= shadows.dilate(1) -= solid);
  return sure;
}

}  // namespace rpca
