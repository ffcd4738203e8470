#include "stream/observer.hpp"

#include <opencv2/core.hpp>

#include "image/grid.hpp"
#include "image/regions.hpp"
#include "stream/ablation.hpp"
#include "stream/cleanup.hpp"
#include "stream/parallel.hpp"
#include "stream/scene_watch.hpp"
#include "stream/shadows.hpp"

namespace rpca {
namespace {

bool gives_same_colour(const Lighting& a, const Lighting& b) {
  constexpr float kSmall = 0.03F;
  if (a.gain.empty() || b.gain.empty()) return false;
  float change = std::abs(a.saturation - b.saturation) + static_cast<float>(cv::norm(a.gain, b.gain, cv::NORM_INF)) / 2;
  for (int k = 0; k < kMaxRank; ++k) change += std::abs(a.coefficients[k] - b.coefficients[k]);
  return change < kSmall && cvRound(a.tint[0]) == cvRound(b.tint[0]) && cvRound(a.tint[1]) == cvRound(b.tint[1]);
}

}  // namespace

Observer::Observer(const Geometry& geometry)
    : geometry_{geometry}, steadier_{geometry}, evidence_{size_of(geometry.grid.format())} {
  seen_.grid = Frame{geometry.grid.format()};
  seen_.background = Frame{geometry.grid.format()};
  seen_.unseen = seen_.covered = BitMask{size_of(geometry.grid.format())};
}

void Observer::expect(const Model& model) {
  seen_.lighting = {};
  seen_.usual_brightness = 0;
  seen_.covered.clear();
  draw_background(model);
}

const Observation& Observer::observe(ConstFrameView frame, const Model& model, const Noise& noise,
                                     const Settings& settings, const Meanwhile& meanwhile) {
  steady(frame);
  light_meter_.measure(model, noise, seen_);
  draw_background(model);
  if (seen_.shift) projector_.draw_over(seen_.unseen, seen_.grid.view());
  side_by_side([&] { find_objects(noise, settings); },
               [&] {
                 if (meanwhile) meanwhile(seen_);
               });
  if (!SceneWatch::in_doubt(seen_)) seen_.usual_brightness *= std::clamp(seen_.exposure, 0.97F, 1.03F);
  return seen_;
}

void Observer::steady(ConstFrameView frame) {
  const auto [shift, full] = steadier_.steady(frame, seen_.background, seen_.grid);
  seen_.shift = shift;
  seen_.full = full;
  seen_.unseen.clear();
  if (!shift) return;
  const int cell = geometry_.full.cell();
  const auto cells = [&](int pixels) { return (pixels + (pixels > 0 ? cell - 1 : 1 - cell)) / cell; };
  const cv::Rect whole{{}, seen_.unseen.size()};
  seen_.unseen.fill(whole & (whole - cv::Point{cells(shift.x), cells(shift.y)}), true);
  seen_.covered |= seen_.unseen.invert();
}

// Colour lies near grey, so small changes of light leave it as it was, and two planes of three need no drawing.
void Observer::draw_background(const Model& model) {
  const Lighting& light = seen_.lighting;
  const bool same_colour =
      !seen_.shift && colour_revision_ == model.revision() && gives_same_colour(light, colour_light_);
  projector_.prepare(model.grid(), light, same_colour ? 1 : kMaxPlanes);
  projector_.draw(seen_.background.view());
  if (same_colour) return;
  colour_revision_ = model.revision();
  colour_light_ = light;
  colour_light_.gain = light.gain.clone();
}

void Observer::find_objects(const Noise& noise, const Settings& settings) {
  evidence_.gather(seen_, noise, settings.sensitivity);
  BitMask& mask = seen_.mask = evidence_.changed;
  Regions changes;
  if (mask.any()) {
    changes.find(mask);
    if (!settings.shadows) remove_shadows(evidence_, changes, seen_, mask);
    if (uses(Step::kCleanUp)) clean_up(evidence_, mask);
  }
  seen_.coverage = static_cast<float>(mask.count()) / static_cast<float>(mask.size().area());
  seen_.changed = evidence_.changed;
  seen_.covered = mask;
  if (seen_.coverage > 0) {
    // An object's shadow is no more to be learned than the object is.
    const std::vector<int> objects = changes.overlaps(mask);
    changes.fill(seen_.covered, true, [&](int i) { return objects[i] * 5 > changes.regions()[i].area; });
  }
  seen_.covered.dilate(2) |= seen_.unseen;
}

}  // namespace rpca
