#include "learn/ghosts.hpp"

#include "detect/texture.hpp"
#include "image/grid.hpp"

namespace rpca {
namespace {

// Steps across an outline are taken from this many cells inside it to as many outside.
constexpr int kAcross = 2;
// How many times clearer an outline must be in the background to be a ghost's, or in the frame to be an object's.
constexpr float kGhostMargin = 1.6F;
constexpr float kObjectMargin = 1.3F;
// Seconds for which a background must have been seen to be proven, and to count as seen at all.
constexpr float kProvenSeconds = 5;
constexpr float kGlimpseSeconds = 0.1F;
// A region of the mask stands alone if this share of it keeps still.
constexpr float kStillShare = 0.9F;

// An outline tells something if this share of it, and this many cells, lie beside the background.
constexpr float kFreeShare = 0.3F;
constexpr float kShortestOutline = 10;
// What never keeps still is held for this many times `hold`, and these seconds more.
constexpr float kRestlessHolds = 1.5F;
constexpr float kRestlessSeconds = 2;

// What is known of one still region of the mask.
struct Case {
  float outline = 0;          // its length
  float free_outline = 0;     // the part of that beside the background, rather than beside moving foreground
  float frame_step = 0;       // the sum of the steps across the free outline, in the frame
  float background_step = 0;  // and in the background
  cv::Vec3f timers;           // summed over `samples` cells
  float samples = 0;

  void cross_outline(const Observation& seen, cv::Point edge, cv::Point outward) {
    const cv::Point inside = edge - kAcross * outward;
    const cv::Point outside = edge + kAcross * outward;
    const cv::Rect whole{{}, seen.found.mask.size()};
    if (!whole.contains(inside) || !whole.contains(outside)) return;
    ++outline;
    if (seen.found.mask.at(outside)) return;
    ++free_outline;
    const auto step = [&](const Frame& grid) {
      const ConstFrameView view = grid.view();
      int sum = 0;
      for (int c = 0; c < grid.format().pixel->component_count(); ++c) {
        sum += std::abs(view.row(c, inside.y)[inside.x] - view.row(c, outside.y)[outside.x]);
      }
      return static_cast<float>(sum);
    };
    frame_step += step(seen.view.grid);
    background_step += step(seen.light.background);
  }

  [[nodiscard]] bool is_background(const Texture& texture, bool stands_alone, float hold) const {
    if (samples == 0) return false;
    const auto [still, proof, held] = (timers / samples).val;
    if (held > hold) return true;
    // A background that was long seen is rarely wrong, and a piece of a larger object easily looks like a ghost.
    if (proof > kProvenSeconds && !stands_alone) return false;
    if (stands_alone && texture.is_the_same()) return true;
    const bool outlined = free_outline > kFreeShare * outline && free_outline >= kShortestOutline;
    if (outlined && background_step > kGhostMargin * frame_step) return true;
    // With no verdict from the outline, what has been there for much longer wins.
    return still > 2 * proof && (outlined ? frame_step < kObjectMargin * background_step : proof < kGlimpseSeconds);
  }
};

std::vector<Case> examine(const Regions& regions, const BitMask& cells, const Observation& seen,
                          const CellHistory& history) {
  std::vector<Case> cases(regions.regions().size());
  for (const Regions::Run& run : regions.runs()) {
    Case& region = cases[run.region];
    region.cross_outline(seen, {run.first, run.y}, {-1, 0});
    region.cross_outline(seen, {run.end - 1, run.y}, {1, 0});
    for (const int down : {-1, 1}) {
      const int y = run.y + down;
      if (y < 0 || y >= cells.size().height) continue;
      for (int x = cells.find(y, run.first, false); x < run.end; x = cells.find(y, x + 1, false)) {
        region.cross_outline(seen, {x, run.y}, {0, down});
      }
    }
    for (int x = run.first + 1; x < run.end; x += 4, ++region.samples) region.timers += history.timers({x, run.y});
  }
  return cases;
}

}  // namespace

BitMask find_cells_to_absorb(const Observation& seen, const CellHistory& history, float hold) {
  BitMask absorbed = seen.found.mask.blank();
  if (seen.found.coverage == 0) return absorbed;
  BitMask calm = history.still_among(BitMask{seen.found.mask}.dilate(4), kStillSecondsToJudge);
  calm.close(1);
  BitMask candidates = calm;
  (candidates &= seen.found.mask).open(1);
  Regions wholes;
  wholes.find(seen.found.mask);
  const std::vector<int> still_cells = wholes.overlaps(candidates);
  BitMask still_wholes = absorbed;
  wholes.fill(still_wholes, true, [&](int i) { return still_cells[i] > kStillShare * wholes.regions()[i].area; });

  Regions regions;
  regions.find(candidates);
  const std::vector<Case> cases = examine(regions, candidates, seen, history);
  const std::vector<Texture> textures = compare_textures(regions, seen.view, seen.light, candidates.erode(2));
  const std::vector<int> in_still_wholes = regions.overlaps(still_wholes);
  regions.fill(absorbed, true,
               [&](int i) { return cases[i].is_background(textures[i], in_still_wholes[i] > 0, hold); });
  // The fringe that the mask left out goes too, but no other part of the mask.
  BitMask others = seen.found.mask;
  others -= absorbed.dilate(1);
  ((absorbed.dilate(2) &= calm) -= others) -= seen.view.unseen;

  // What never keeps still is learned as well, a cell at a time, once it has covered the cell for too long.
  for (const Regions::Run& run : wholes.runs()) {
    for (int x = run.first; x < run.end; ++x) {
      if (history.timers({x, run.y})[2] > kRestlessHolds * hold + kRestlessSeconds)
        absorbed.fill(run.y, x, x + 1, true);
    }
  }
  return absorbed;
}

}  // namespace rpca
