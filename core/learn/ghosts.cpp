#include "learn/ghosts.hpp"

#include "detect/texture.hpp"
#include "image/grid.hpp"

namespace rpca {
namespace {

// Steps across an outline are taken from this many quads inside it to that many outside.
constexpr int kWithin = 1;
constexpr int kWithout = 2;
// How many times clearer an outline must be in the background to be a ghost's, or in the frame to be an object's.
constexpr float kGhostMargin = 1.6F;
constexpr float kObjectMargin = 1.3F;
constexpr float kPlainGhostMargin = 2.5F;
constexpr float kLongOutline = 40;
// An outline tells something if this share of it, and this many quads, lie beside the background.
constexpr float kFreeShare = 0.3F;
constexpr float kShortestOutline = 6;
// Seconds for which a background must have been seen to count as seen at all.
constexpr float kGlimpseSeconds = 0.1F;
// A region of the mask stands alone if this share of it keeps still.
constexpr float kStillShare = 0.9F;
// It is a patch of light if it has the background's texture with this squared correlation, for this many seconds.
constexpr float kSameTexture = 0.55F;
constexpr float kLightSeconds = 0.6F;
// A region shows the former background if that leaves this share of its distance from the present one.
constexpr float kFormerShare = 0.4F;
constexpr int kFringeQuads = 4;
// What never keeps still is held for this many times `hold`, and these seconds more.
constexpr float kRestlessHolds = 1.5F;
constexpr float kRestlessSeconds = 2;

// What is known of one region of a patch.
struct Case {
  float outline = 0;          // its length
  float free_outline = 0;     // the part of that beside the background, rather than beside moving foreground
  float frame_step = 0;       // the sum of the steps across the free outline, in the frame
  float background_step = 0;  // and in the background
  CellHistory::Reading sum;   // over `samples` cells
  float samples = 0;

  void cross_outline(const Patch& patch, cv::Point edge, cv::Point outward) {
    const cv::Point inside = edge - kWithin * outward;
    const cv::Point outside = edge + kWithout * outward;
    const cv::Rect whole{{}, patch.area.size()};
    if (!whole.contains(inside) || !whole.contains(outside)) return;
    ++outline;
    if (patch.mask.at(outside)) return;
    ++free_outline;
    // The edge itself counts too, since a thin region has no inside.
    const auto step = [&](const FrameView& of) {
      const auto from = [&](cv::Point start) {
        int levels = 0;
        for (int c = 0; c < kMaxPlanes; ++c)
          levels += std::abs(of.row(c, start.y)[start.x] - of.row(c, outside.y)[outside.x]);
        return levels;
      };
      return static_cast<float>(from(inside) + from(edge));
    };
    frame_step += step(patch.frame);
    background_step += step(patch.background);
  }

  [[nodiscard]] bool is_outlined() const {
    return free_outline > kFreeShare * outline && free_outline >= kShortestOutline;
  }
  [[nodiscard]] bool is_ghost(float margin) const { return is_outlined() && background_step > margin * frame_step; }
  [[nodiscard]] bool shows_former() const { return sum.from_former < kFormerShare * sum.from_background; }

  [[nodiscard]] bool is_background(const Texture& texture, bool stands_alone, bool moves,
                                   const Absorption& rules) const {
    const float still = sum.still / samples;
    const float proof = sum.proof / samples;
    if (sum.held / samples > rules.hold || shows_former()) return true;
    // A background that was long seen is rarely wrong, and a piece of a larger object easily looks like a ghost.
    if (proof > kProvenSeconds && !stands_alone) return free_outline >= kLongOutline && is_ghost(kPlainGhostMargin);
    // The same texture in another light is a lamp. In measurements it is a glow, and is held as an object is.
    const bool only_lit = texture.is_telling() && texture.correlates(kSameTexture);
    if (only_lit && !rules.local_light) return false;
    if (only_lit && stands_alone && !moves && still > kLightSeconds) return true;
    if (is_ghost(kGhostMargin)) return true;
    // With no verdict from the outline, what has been there for much longer wins.
    return still > 2 * proof &&
           (is_outlined() ? frame_step < kObjectMargin * background_step : proof < kGlimpseSeconds);
  }
};

// Judges the regions of one patch.
class PatchJudge {
 public:
  PatchJudge(const Patch& patch, const Observation& seen, const CellHistory& history, const BitMask& still_cells)
      : patch_{patch}, seen_{seen}, history_{history}, calm_{patch.mask.blank()} {
    for (int y = 0; y < patch.area.height; ++y) {
      patch.for_quads_of(still_cells, y, [&](int first, int end) { calm_.fill(y, first, end, true); });
    }
    calm_.close(1);
  }

  [[nodiscard]] BitMask find_quads_to_absorb(const Absorption& rules) {
    BitMask absorbed = calm_.blank();
    judge_still_objects(rules, absorbed);
    if (absorbed.any()) add_fringe(absorbed);
    judge_whole_objects(rules, absorbed);
    return absorbed;
  }

 private:
  [[nodiscard]] std::vector<Case> read_history(const Regions& regions) const {
    constexpr int kStep = 3;
    std::vector<Case> cases(regions.regions().size());
    for (const Regions::Run& run : regions.runs()) {
      Case& region = cases[run.region];
      for (int x = run.first + (run.end - run.first - 1) % kStep / 2; x < run.end; x += kStep, ++region.samples) {
        region.sum += history_.read(patch_.cell_of({x, run.y}), seen_);
      }
    }
    return cases;
  }

  std::vector<Case> examine(const BitMask& quads) {
    regions_.find(quads);
    std::vector<Case> cases = read_history(regions_);
    for (const Regions::Run& run : regions_.runs()) {
      Case& region = cases[run.region];
      region.cross_outline(patch_, {run.first, run.y}, {-1, 0});
      region.cross_outline(patch_, {run.end - 1, run.y}, {1, 0});
      for (const int down : {-1, 1}) {
        const int y = run.y + down;
        if (y < 0 || y >= quads.size().height) continue;
        for (int x = quads.find(y, run.first, false); x < run.end; x = quads.find(y, x + 1, false)) {
          region.cross_outline(patch_, {x, run.y}, {0, down});
        }
      }
    }
    return cases;
  }

  void judge_still_objects(const Absorption& rules, BitMask& absorbed) {
    BitMask still = calm_;
    still &= patch_.mask;
    const Regions& blobs = patch_.blobs;
    const std::vector<int> still_quads = blobs.overlaps(still);
    BitMask alone = calm_.blank();
    blobs.fill(alone, true, [&](int i) { return still_quads[i] > kStillShare * blobs.regions()[i].area; });
    BitMask moving = calm_.blank();
    blobs.fill(moving, true, [&](int i) { return patch_.verdicts[i].moves; });
    alone &= still;
    still.open(1) |= alone;
    const std::vector<Case> cases = examine(still);
    const std::vector<Texture> textures = compare_textures(regions_, patch_, still.erode(1));
    const std::vector<int> alone_quads = regions_.overlaps(alone);
    const std::vector<int> moving_quads = regions_.overlaps(moving);
    regions_.fill(absorbed, true, [&](int i) {
      return cases[i].is_background(textures[i], alone_quads[i] > 0, moving_quads[i] > 0, rules);
    });
  }

  // What the mask left out of a ghost would stay as specks. No other part of the mask goes with it.
  void add_fringe(BitMask& absorbed) const {
    BitMask others = patch_.mask;
    others -= absorbed.dilate(1);
    BitMask room = patch_.evidence.faint;
    ((room &= calm_) -= BitMask{others}.dilate(1)) |= absorbed;
    for (int step = 0; step < kFringeQuads; ++step) absorbed.dilate(1) &= room;
    (absorbed.dilate(1) &= calm_) -= others;
  }

  // The former background need not keep still first. Nor need what has covered a cell for far too long.
  void judge_whole_objects(const Absorption& rules, BitMask& absorbed) const {
    const auto has_former = [&](const Regions::Run& run) {
      return history_.has_former(patch_.cell_of({run.first, run.y}), patch_.cell_of({run.end - 1, run.y}).x + 1);
    };
    if (std::ranges::any_of(patch_.blobs.runs(), has_former)) {
      const std::vector<Case> cases = read_history(patch_.blobs);
      patch_.blobs.fill(absorbed, true, [&](int i) { return cases[i].shows_former(); });
    }
    for (const Regions::Run& run : patch_.blobs.runs()) {
      for (int x = run.first; x < run.end; ++x) {
        if (history_.held(patch_.cell_of({x, run.y})) > kRestlessHolds * rules.hold + kRestlessSeconds) {
          absorbed.fill(run.y, x, x + 1, true);
        }
      }
    }
  }

  const Patch& patch_;
  const Observation& seen_;
  const CellHistory& history_;
  BitMask calm_;
  Regions regions_;
};

}  // namespace

BitMask find_cells_to_absorb(const Observation& seen, const CellHistory& history, const Absorption& rules) {
  BitMask cells = seen.found.changed;
  if (!cells.any()) return cells;
  const BitMask still = history.still_among((cells |= seen.found.covered).dilate(3), kStillSecondsToJudge);
  cells.clear();
  for (const Patch& patch : seen.found.patches) {
    if (patch.blobs.regions().empty()) continue;
    const BitMask quads = PatchJudge{patch, seen, history, still}.find_quads_to_absorb(rules);
    for (int y = 0; y < patch.area.height; ++y) {
      quads.for_each_run(y, true, [&](int first, int end) { patch.mark_cells(y, first, end, cells); });
    }
  }
  return cells -= seen.view.unseen;
}

}  // namespace rpca
