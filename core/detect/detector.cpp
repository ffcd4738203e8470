#include "detect/detector.hpp"

#include <cmath>

#include "detect/cleanup.hpp"
#include "detect/evidence.hpp"
#include "image/grid.hpp"
#include "model/ablation.hpp"
#include "model/local_light.hpp"

namespace rpca {
namespace {

// An outline is about four times the root of the area long. This much of it must show, or this share of a tiny blob.
constexpr double kShownOutline = 3;
constexpr double kShownShare = 0.4;
constexpr double kStrongShare = 0.85;
// A change counts as covered all over if one quad in this many is an object's.
constexpr int kQuadsPerObjectQuad = 5;
// In cells.
constexpr int kCoverMargin = 1;
constexpr int kTravelMargin = 2;

void list_blobs(const Patch& patch, cv::Size frame, std::vector<Blob>& blobs) {
  const std::vector<int> strong = patch.blobs.overlaps(patch.evidence.strong);
  const std::vector<int> edges = patch.blobs.overlaps(patch.evidence.new_edges);
  const std::vector<cv::Point2d> centroids = patch.blobs.centroids();
  for (int i = 0; const Regions::Region& region : patch.blobs.regions()) {
    const cv::Rect box = region.box + patch.area.tl();
    const int cut_off = (box.x == 0 ? box.height : 0) + (box.br().x == frame.width ? box.height : 0) +
                        (box.y == 0 ? box.width : 0) + (box.br().y == frame.height ? box.width : 0);
    const bool solid = strong[i] > kStrongShare * region.area;
    // The frame's edge hides a part of an outline. Only what is solid gets credit for it: light spreads from there too.
    const int outline = edges[i] + (solid ? std::min(cut_off, edges[i]) : 0);
    const bool sharp = outline >= std::min(kShownOutline * std::sqrt(region.area), kShownShare * region.area);
    blobs.push_back({box, region.area, strong[i] > 0 && sharp, solid, centroids[i] + cv::Point2d{patch.area.tl()}});
    ++i;
  }
}

}  // namespace

Detector::Detector(const Geometry& geometry)
    : layout_{geometry.full}, cutter_{geometry}, awake_{size_of(geometry.grid.format())} {
  found_.covered = found_.travelled = found_.changed = awake_;
}

std::span<const Blob> Detector::find_blobs(const Registration& view, const Light& light, const Noise& noise,
                                           const Settings& settings) {
  const Tolerances tolerances{layout_, light, noise, settings.sensitivity, shadow_depths_.deepest()};
  tolerances.find_awake(view, light, awake_);
  std::vector<Patch>& patches = found_.patches;
  cutter_.plan(awake_, patches);

  std::vector<ShadowDepths> depths(patches.size());
  for_each_patch(patches, [&](Patch& patch) {
    cutter_.fill(patch, view, light);
    if (!tolerances.weigh(patch)) return;
    patch.mask = patch.evidence.changed;
    patch.changes.find(patch.mask);
    patch.blobs = patch.changes;
    if (!settings.shadows) {
      if (light_is_local(settings, layout_.format())) remove_light(patch);
      depths[&patch - patches.data()] = remove_shadows(patch, shadow_depths_);
    }
    if (uses("clean-up")) clean_up(patch);
  });
  for (const ShadowDepths& news : depths) shadow_depths_.add(news);
  std::erase_if(patches, [](const Patch& patch) { return patch.mask.size().empty(); });

  blobs_.clear();
  for (const Patch& patch : patches) list_blobs(patch, size_of(layout_.format()) / kQuad, blobs_);
  return blobs_;
}

const Detection& Detector::conclude(const Registration& view, std::span<const Verdict> verdicts) {
  for (BitMask* cells : {&found_.covered, &found_.travelled, &found_.changed}) cells->clear();
  int quads = 0;
  auto verdict = verdicts.begin();
  for (Patch& patch : found_.patches) {
    for (const Regions::Region& blob : patch.blobs.regions()) {
      if (patch.verdicts.emplace_back(*verdict++).is_object) quads += blob.area;
    }
    patch.blobs.fill(patch.mask, false, [&](int i) { return !patch.verdicts[i].is_object; });
    mark_cells(patch);
  }
  found_.coverage = static_cast<float>(kQuad * kQuad * quads) / static_cast<float>(size_of(layout_.format()).area());
  found_.covered.dilate(kCoverMargin) |= view.unseen;
  found_.travelled.dilate(kTravelMargin);
  return found_;
}

void Detector::mark_cells(const Patch& patch) {
  BitMask travellers = patch.mask.blank();
  patch.blobs.fill(travellers, true, [&](int i) { return patch.verdicts[i].travels; });
  for (const Regions::Run& run : patch.blobs.runs()) {
    if (patch.verdicts[run.region].is_object) patch.mark_cells(run.y, run.first, run.end, found_.covered);
    if (patch.verdicts[run.region].travels) patch.mark_cells(run.y, run.first, run.end, found_.travelled);
  }
  // An object's shadow is no more to be learned than the object is.
  const std::vector<int> of_objects = patch.changes.overlaps(patch.mask);
  const std::vector<int> of_travellers = patch.changes.overlaps(travellers);
  for (const Regions::Run& run : patch.changes.runs()) {
    const int least = patch.changes.regions()[run.region].area / kQuadsPerObjectQuad;
    patch.mark_cells(run.y, run.first, run.end, found_.changed);
    if (of_objects[run.region] > least) patch.mark_cells(run.y, run.first, run.end, found_.covered);
    if (of_travellers[run.region] > least) patch.mark_cells(run.y, run.first, run.end, found_.travelled);
  }
}

}  // namespace rpca
