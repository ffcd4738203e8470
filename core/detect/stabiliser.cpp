#include "detect/stabiliser.hpp"

#include <algorithm>
#include <utility>

#include "detect/misfit.hpp"
#include "image/grid.hpp"
#include "model/ablation.hpp"

namespace rpca {
namespace {

constexpr int kCoarse = 4;
// One place is clearly better than another with this share of its misfit.
constexpr float kClearlyBetter = 0.93F;
// A picture without noise may fit perfectly in both places.
constexpr float kLeastGainInLevels = 0.02F;
const std::array<cv::Point, 4> kNeighbours{{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}};

struct SlopeMisfit {
  const cv::Mat1b& frame;
  const cv::Mat1b& reference;
  int margin;
  int row_step;

  float operator()(cv::Point shift) const {
    const int room = frame.cols - 2 * margin - 2;
    const int width = room < 32 ? room : room / 16 * 16;
    const cv::Rect area{margin + (room - width) / 2, margin, width, frame.rows - 2 * margin - 2};
    return slope_misfit(frame(area + shift), reference(area), row_step);
  }

  [[nodiscard]] bool is_helped_by(cv::Point shift) const {
    const cv::Rect whole{0, 0, frame.cols - 2, frame.rows - 2};
    const cv::Rect common = whole & (whole - shift);
    return helps_all_over(frame(common + shift), frame(common), reference(common), row_step);
  }
};

// How many coarse cells a frame may be shifted.
int reach_in(const cv::Mat1b& frame) {
  constexpr int kReachPercent = 6;
  const auto [shorter, longer] = std::minmax({frame.rows, frame.cols});
  return std::min(longer * kReachPercent / 100, shorter / 6) / kCoarse + 1;
}

SlopeMisfit misfit_between(const cv::Mat1b& frame, const cv::Mat1b& reference) {
  return {frame, reference, reach_in(frame) * kCoarse + 3, frame.rows / 30 + 1};
}

struct Fit {
  cv::Point place;
  float misfit = 0;
  std::array<float, 4> around{};
};

Fit descend(const SlopeMisfit& misfit, cv::Point start) {
  Fit fit{start, misfit(start)};
  while (true) {
    std::ranges::transform(kNeighbours, fit.around.begin(), [&](cv::Point step) { return misfit(fit.place + step); });
    const auto* least = std::ranges::min_element(fit.around);
    const cv::Point next = fit.place + kNeighbours[least - fit.around.begin()];
    if (*least >= fit.misfit || std::max(std::abs(next.x), std::abs(next.y)) >= misfit.margin) return fit;
    fit.place = next;
    fit.misfit = *least;
  }
}

// The misfit is V-shaped around its least. Next to no shift at all, a fraction of a cell is only noise.
int to_pixels(int cells, float before, float here, float after, int cell) {
  const float part =
      std::clamp((before - after) / (2 * (std::max(before, after) - here) + 0.2F * here + 1e-3F), -0.5F, 0.5F);
  return cells == 0 && std::abs(part) < 0.25F
             ? 0
             : cvRound((static_cast<float>(cells) + 0.999F * part) * static_cast<float>(cell));
}

}  // namespace

Stabiliser::Stabiliser(const Geometry& geometry, bool steady)
    : geometry_{geometry}, steady_{steady}, reduce_{geometry.full, geometry.full.cell()} {
  view_.grid = Frame{geometry.grid.format()};
  view_.unseen = BitMask{size_of(geometry.grid.format())};
}

Registration& Stabiliser::locate(ConstFrameView frame, const Frame& reference) {
  reduce_(frame, view_.grid.view());
  const cv::Mat1b grid = plane_of(view_.grid);
  const cv::Mat1b known = plane_of(reference);
  const Shift shift = find(grid, known);
  view_.shift = {};
  view_.full = frame;
  view_.unseen.clear();
  if (!shift) return view_;

  const float unmoved = misfit_between(grid, known)({});
  if (!moved_.view()) moved_ = Frame{geometry_.full.format()};
  geometry_.full.move(frame, -shift, moved_.view());
  reduce_(moved_.view(), view_.grid.view());
  // A fraction of a cell is only a guess until it has been tried.
  const int cell = geometry_.full.cell();
  if (std::max(std::abs(shift.x), std::abs(shift.y)) < cell &&
      misfit_between(grid, known)({}) > kClearlyBetter * unmoved - kLeastGainInLevels) {
    reduce_(frame, view_.grid.view());
    return view_;
  }
  view_.shift = shift;
  view_.full = moved_.view();
  const auto cells = [&](int pixels) { return (pixels + (pixels > 0 ? cell - 1 : 1 - cell)) / cell; };
  const cv::Rect whole{{}, view_.unseen.size()};
  view_.unseen.fill(whole & (whole - cv::Point{cells(shift.x), cells(shift.y)}), true);
  view_.unseen.invert();
  return view_;
}

Registration& Stabiliser::accept(ConstFrameView warped, const Homography& pose) {
  reduce_(warped, view_.grid.view());
  view_.pose = pose;
  view_.full = warped;
  return view_;
}

Shift Stabiliser::find(const cv::Mat1b& frame, const cv::Mat1b& reference) {
  constexpr int kLeastSide = 40;
  if (std::min(frame.rows, frame.cols) < kLeastSide || !steady_ || !uses("steadying")) return {};
  const SlopeMisfit misfit = misfit_between(frame, reference);

  const float unmoved = misfit({});
  Fit fit = descend(misfit, {});
  const bool at_home = fit.place == cv::Point{};
  constexpr float kDeepDip = 0.9F;
  constexpr float kAsUsual = 1.1F;
  const bool sure =
      at_home && (fit.misfit < kDeepDip * std::ranges::min(fit.around) || fit.misfit < kAsUsual * usual_misfit_);
  if (!sure) {
    // A repeating pattern fits as well one period away, so a far place has to be clearly better.
    const cv::Point rough = find_roughly(frame, reference, reach_in(frame));
    const Fit far = rough == cv::Point{} ? fit : descend(misfit, rough);
    if (far.misfit < kClearlyBetter * fit.misfit) fit = far;
  }
  usual_misfit_ += 0.1F * (std::min(fit.misfit, usual_misfit_ + 1) - usual_misfit_);
  if (fit.place != cv::Point{} && (fit.misfit > kClearlyBetter * unmoved || !misfit.is_helped_by(fit.place))) return {};
  const int cell = geometry_.full.cell();
  return {to_pixels(fit.place.x, fit.around[0], fit.misfit, fit.around[1], cell),
          to_pixels(fit.place.y, fit.around[2], fit.misfit, fit.around[3], cell)};
}

cv::Point Stabiliser::find_roughly(const cv::Mat1b& frame, const cv::Mat1b& reference, int reach) {
  shrink(frame, kCoarse, small_frame_);
  shrink(reference, kCoarse, small_reference_);
  const SlopeMisfit misfit{small_frame_, small_reference_, reach, small_frame_.rows / 24 + 1};
  cv::Point best;
  float least = misfit({});
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      const float here = misfit({x, y}) * (1 + 0.01F * static_cast<float>(std::abs(x) + std::abs(y)));
      if (here < least) {
        least = here;
        best = {x, y};
      }
    }
  }
  return best * kCoarse;
}

}  // namespace rpca
