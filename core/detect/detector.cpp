#include "detect/detector.hpp"

#include "detect/cleanup.hpp"
#include "detect/shadows.hpp"
#include "image/regions.hpp"
#include "model/ablation.hpp"

namespace rpca {
namespace {

// A change counts as covered all over if one cell in this many is an object's.
constexpr int kCellsPerObjectCell = 5;
constexpr int kCoverMargin = 2;

}  // namespace

Detector::Detector(cv::Size cells) : evidence_{cells} { found_.covered = BitMask{cells}; }

const Detection& Detector::detect(const Registration& view, const Light& light, const Noise& noise,
                                  const Settings& settings) {
  evidence_.gather(view, light, noise, settings.sensitivity);
  BitMask& mask = found_.mask = evidence_.changed;
  Regions changes;
  if (mask.any()) {
    changes.find(mask);
    if (!settings.shadows) remove_shadows(evidence_, changes, view, light, mask);
    if (uses("clean-up")) clean_up(evidence_, mask);
  }
  found_.coverage = static_cast<float>(mask.count()) / static_cast<float>(mask.size().area());
  found_.changed = evidence_.changed;
  found_.covered = mask;
  if (found_.coverage > 0) {
    // An object's shadow is no more to be learned than the object is.
    const std::vector<int> objects = changes.overlaps(mask);
    changes.fill(found_.covered, true,
                 [&](int i) { return objects[i] * kCellsPerObjectCell > changes.regions()[i].area; });
  }
  found_.covered.dilate(kCoverMargin) |= view.unseen;
  return found_;
}

}  // namespace rpca
