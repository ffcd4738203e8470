#include "detect/cleanup.hpp"

#include "detect/texture.hpp"

namespace rpca {
namespace {

// The larger an object is, the wider are the gaps that it may have. Sizes are in quads.
struct Closing {
  int least_area = 0;
  int radius = 0;
  bool needs_evidence = false;
};
constexpr std::array<Closing, 4> kClosings{{{0, 1, false}, {100, 3, true}, {2000, 3, false}, {8000, 6, false}}};

// A region of this size is faint if less than this share of it is strong, and may then grow this many quads.
constexpr int kLeastFaintArea = 12;
constexpr double kFaintShare = 0.5;
constexpr int kFaintGrowth = 2;

// A hole is filled if it is less than this share of the mask, unless the background's texture shows in it.
constexpr double kLargestHole = 0.2;
constexpr int kHoleSamples = 8;
constexpr float kHoleCorrelation = 0.3F;

// A faint object is partly below the tolerance. Around a strong one, what is that faint is only its glow.
void extend_faint(Patch& patch, const Regions& regions, const std::vector<int>& strong) {
  BitMask faint = patch.mask.blank();
  regions.fill(faint, true, [&](int i) {
    const int area = regions.regions()[i].area;
    return area >= kLeastFaintArea && strong[i] < kFaintShare * area;
  });
  if (!faint.any()) return;
  BitMask room = patch.evidence.faint;
  ((room -= patch.evidence.changed) |= patch.mask).open(1) |= faint;
  for (int step = 0; step < kFaintGrowth; ++step) faint.dilate(1) &= room;
  patch.mask |= faint;
}

void close_gaps(Patch& patch, const Regions& regions, const std::vector<int>& strong) {
  BitMask some = patch.mask;
  for (const Closing& closing : kClosings) {
    some.clear();
    regions.fill(some, true, [&](int i) { return strong[i] > 0 && regions.regions()[i].area >= closing.least_area; });
    if (!some.any()) return;
    some.close(closing.radius);
    if (closing.needs_evidence) some &= patch.evidence.faint;
    patch.mask |= some;
  }
}

void fill_holes(Patch& patch, Regions& regions) {
  if (!patch.mask.may_have_holes()) return;
  const cv::Rect interior{1, 1, patch.area.width - 2, patch.area.height - 2};
  const double largest = kLargestHole * patch.mask.count();
  regions.find(patch.mask, false);
  BitMask holes = patch.mask.blank();
  const auto is_hole = [&](int i) {
    const Regions::Region& hole = regions.regions()[i];
    return (hole.box & interior) == hole.box && hole.area < largest;
  };
  regions.fill(holes, true, is_hole);
  if (!holes.any()) return;
  regions.find(holes);
  const std::vector<Texture> textures = compare_textures(regions, patch, holes.erode(1));
  regions.fill(patch.mask, true,
               [&](int i) { return textures[i].samples < kHoleSamples || !textures[i].correlates(kHoleCorrelation); });
}

void trim(Patch& patch) {
  BitMask kept = patch.mask;
  patch.mask &= kept.erode(1) |= patch.evidence.core;
}

}  // namespace

void clean_up(Patch& patch) {
  const std::vector<int> strong = patch.blobs.overlaps(patch.evidence.strong);
  extend_faint(patch, patch.blobs, strong);
  close_gaps(patch, patch.blobs, strong);
  fill_holes(patch, patch.blobs);
  trim(patch);
  patch.blobs.find(patch.mask);
}

}  // namespace rpca
