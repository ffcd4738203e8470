#include "stream/observer.hpp"

#include <opencv2/imgproc.hpp>

#include "image/grid.hpp"
#include "stream/tune.hpp"

namespace rpca {

Observer::Observer(const Geometry& geometry) : geometry_{geometry}, reduce_{geometry} {
  seen_.grid = Frame{geometry.grid.format()};
  seen_.background = Frame{geometry.grid.format()};
}

void Observer::expect(const Model& model) {
  seen_.lighting = {};
  seen_.covered = cv::Mat1b::zeros(size_of(geometry_.grid.format()));
  draw_background(model);
}

const Observation& Observer::observe(ConstFrameView frame, const Model& model, const Noise& noise, const Settings& settings) {
  steady(frame);
  light_meter_.measure(model, noise, seen_);
  draw_background(model);
  if (seen_.shift) {
    // What the frame does not show is taken to be background.
    seen_.covered = 255;
    seen_.covered(seen_.seen) = 0;
    projector_.draw_over(seen_.covered, seen_.grid.view());
  }
  detector_.detect(noise, settings, seen_);
  seen_.coverage = static_cast<float>(cv::countNonZero(seen_.mask)) / static_cast<float>(seen_.mask.total());
  const int margin = TUNE(margin, 5);
  cv::dilate(seen_.mask, seen_.covered, cv::getStructuringElement(cv::MORPH_RECT, {margin, margin}));
  return seen_;
}

void Observer::steady(ConstFrameView frame) {
  const int cell = geometry_.full.cell();
  reduce_(frame, seen_.grid.view());
  const Shift shift = steadier_.find(plane_of(seen_.grid), plane_of(seen_.background), cell);
  const auto cells = [&](int pixels) { return (pixels + (pixels > 0 ? cell - 1 : 1 - cell)) / cell; };
  const cv::Rect whole{{}, size_of(geometry_.grid.format())};
  seen_.shift = shift;
  seen_.seen = whole & (whole - cv::Point{cells(shift.x), cells(shift.y)});
  seen_.full = frame;
  if (!shift) return;
  if (!steadied_.view()) steadied_ = Frame{geometry_.full.format()};
  geometry_.full.move(frame, -shift, steadied_.view());
  seen_.full = std::as_const(steadied_).view();
  reduce_(seen_.full, seen_.grid.view());
}

void Observer::draw_background(const Model& model) {
  projector_.prepare(model.grid(), seen_.lighting);
  projector_.draw(seen_.background.view());
}

}  // namespace rpca
