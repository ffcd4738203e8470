#include "detect/silhouette.hpp"

#include <cstdlib>

namespace rpca {
namespace {

// In quads: far enough across a border to get past its blur.
constexpr int kStepReach = 3;
// The step into an object is this many times as great as the difference from the background in a gap beside it.
constexpr float kStepsPerDistance = 6;
// In levels: the least step that is an edge, and the most by which a stub of ground differs from the background.
constexpr int kLeastStep = 12;
constexpr float kMostStubDistance = 6;
// Of the quads of a bite, this share has edges that no shadow has.
constexpr double kBiteEdges = 0.4;

// A part of the mask that has not changed. It is the ground if the objects around it end in edges of their own. If it
// is a dark coat before a dark door, its border is the door's, and that edge is in the background.
struct Gap {
  [[nodiscard]] bool is_ground(int area) const {
    const float mean_distance = static_cast<float>(distance) / static_cast<float>(area);
    const bool sticks_out = open > closed && mean_distance < kMostStubDistance;
    return sticks_out || (2 * sharp > closed && steps > kStepsPerDistance * mean_distance * closed);
  }

  int distance = 0;  // from the background, summed over its quads
  int open = 0;      // places on its border that face no object
  int closed = 0;    // those that do
  int sharp = 0;     // those of them at which the frame has a step and the background has little
  int steps = 0;     // the frame's, summed
};

int colour_step(const FrameView& quads, cv::Point from, cv::Point to) {
  int step = 0;
  for (int c = 0; c < kMaxPlanes; ++c) step += std::abs(quads.row(c, from.y)[from.x] - quads.row(c, to.y)[to.x]);
  return step;
}

void look_across(const Patch& patch, cv::Point at, cv::Point direction, Gap& gap) {
  const cv::Point beyond = at + kStepReach * direction;
  if (!beyond.inside({{}, patch.area.size()})) return;
  if (!patch.mask.at(at + direction)) {
    ++gap.open;
    return;
  }
  const int shown = colour_step(patch.frame, at, beyond);
  ++gap.closed;
  gap.steps += shown;
  gap.sharp += shown > 2 * colour_step(patch.background, at, beyond) + kLeastStep ? 1 : 0;
}

// What is thinner than three quads between changed ones is a fold or a seam, and stays.
void take_out_ground(const Patch& patch, Regions& regions, BitMask& mask) {
  BitMask filled = patch.mask;
  (filled &= patch.evidence.changed).close(1).invert() &= patch.mask;
  if (!filled.any()) return;
  regions.find(filled);
  std::vector<Gap> gaps(regions.regions().size());
  for (const Regions::Run& run : regions.runs()) {
    Gap& gap = gaps[run.region];
    const std::uint8_t* distances = patch.scores.row(kDistance, run.y);
    for (int x = run.first; x < run.end; ++x) gap.distance += distances[x];
    look_across(patch, {run.first, run.y}, {-1, 0}, gap);
    look_across(patch, {run.end - 1, run.y}, {1, 0}, gap);
    for (const int down : {-1, 1}) {
      for (int x = filled.find(run.y + down, run.first, false); x < run.end;
           x = filled.find(run.y + down, x + 1, false)) {
        look_across(patch, {x, run.y}, {0, down}, gap);
      }
    }
  }
  regions.fill(mask, false, [&](int i) { return gaps[i].is_ground(regions.regions()[i].area); });
}

// A change that was left out of the mask. It is a bite out of an object if it hugs it from above, as no shadow does.
struct Bite {
  int border = 0;
  int touching = 0;  // of the border, what meets an object
  int lean = 0;      // what meets one below, less what meets one above
};

void mend_bites(const Patch& patch, Regions& regions, BitMask& mask) {
  BitMask left_out = patch.evidence.changed;
  (left_out &= patch.evidence.core) -= patch.mask;
  if (!left_out.any()) return;
  regions.find(left_out);
  const std::vector<int> edges = regions.overlaps(patch.evidence.new_edges);
  std::vector<Bite> bites(edges.size());
  for (const Regions::Run& run : regions.runs()) {
    if (edges[run.region] <= kBiteEdges * regions.regions()[run.region].area) continue;
    const auto beside = [&](const BitMask& of, int down) { return of.count(run.y + down, run.first, run.end); };
    const int above = beside(patch.mask, -1);
    const int below = beside(patch.mask, 1);
    Bite& bite = bites[run.region];
    bite.border += 2 + 2 * (run.end - run.first) - beside(left_out, -1) - beside(left_out, 1);
    bite.touching += above + below;
    for (const int x : {run.first - 1, run.end}) bite.touching += patch.mask.at({x, run.y}) ? 1 : 0;
    bite.lean += below - above;
  }
  regions.fill(mask, true, [&](int i) { return bites[i].lean > 0 && 3 * bites[i].touching > bites[i].border; });
}

}  // namespace

BitMask silhouette_of(const Patch& patch) {
  Regions regions;
  BitMask mask = patch.mask;
  take_out_ground(patch, regions, mask);
  mend_bites(patch, regions, mask);
  return mask;
}

}  // namespace rpca
