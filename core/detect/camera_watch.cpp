#include "detect/camera_watch.hpp"

#include <utility>

#include "detect/misfit.hpp"
#include "image/grid.hpp"
#include "video/warper.hpp"

namespace rpca {
namespace {

// In seconds.
constexpr double kReferenceSpacing = 8;
constexpr double kCheckSpacing = 0.3;
constexpr double kSearchSpacing = 4;
// A shift that lasts this long is no shake, and leaves a strip that the model would never cover.
constexpr double kLongestShake = 1;
// In cells: what is left when the shift is undone, for which it takes two looks in a row, and one look.
constexpr double kSuspicious = 0.5;
constexpr double kCertain = 1.5;
// Shares of the frame: a shift that is too large for shake, and rises of the mask that are worth a look, and a search.
constexpr double kLargestShake = 0.01;
constexpr float kSmallRise = 0.008F;
constexpr float kCoverageRise = 0.05F;
// It takes more to leave the cheap path than to go on following.
constexpr double kLeastSupportToSetOff = 0.3;
constexpr double kSureSupport = 0.6;

// Waves that run before a shore look like a camera that shears, but the shore fits as well without any motion.
bool has_part_kept_still(const Alignment& found) {
  constexpr double kPart = 1.0 / 3;
  return found.miss_of({}, kPart) < 2 * found.miss_of(found.map, kPart);
}

bool helps(const Homography& map, const Frame& grid, const cv::Mat1b& reference) {
  const cv::Rect whole{{}, size_of(grid.format()) - cv::Size{2, 2}};
  const cv::Rect common = whole & cv::Rect{map.bounds_of(whole)};
  if (common.empty()) return false;
  Frame moved{grid.format().mask_format()};
  Warper{}.warp(moved.format(), grid.view(), map.inverse(), {{}, size_of(grid.format())}, moved.view(),
                Interpolation::kCubic);
  return helps_all_over(plane_of(moved)(common), plane_of(grid)(common), reference(common), 2);
}

}  // namespace

std::optional<Homography> CameraWatch::update(const Observation& seen, int cell, double now) {
  const Shift shift = seen.view.shift;
  shifted_since_ = shift ? shifted_since_.value_or(now) : std::optional<double>{};
  coverage_at_search_ = std::min(coverage_at_search_, seen.found.coverage);
  const bool is_urgent = suspicions_ > 0 || shift || seen.found.coverage > coverage_at_look_ + kSmallRise;
  if (!is_urgent && now < next_look_) return {};
  coverage_at_look_ = seen.found.coverage;
  next_look_ = now + kCheckSpacing;

  const std::optional<Alignment> found = align(seen, now);
  if (!found || found->support < kLeastSupportToSetOff) {
    suspicions_ = 0;
    return {};
  }
  const cv::Size cells = size_of(seen.view.grid.format());
  const double left = distance_between(found->map, {}, cells);
  suspicions_ = left > kSuspicious ? suspicions_ + 1 : 0;
  const double shifted = std::hypot(shift.x, shift.y) / cell;
  const bool shifts = shifted > std::max(kCertain, kLargestShake * cells.height) ||
                      (shifted >= 1 && now - shifted_since_.value_or(now) > kLongestShake);
  const bool moves = left > kCertain || suspicions_ > 1 || shifts;
  if (!moves) return {};
  // The shift has been checked already. Landmarks alone may all lie on cars, or on leaves that a gust moves together.
  const bool is_real = left > kSuspicious && !has_part_kept_still(*found) &&
                       helps(found->map, seen.view.grid, plane_of(seen.light.background));
  suspicions_ = 0;
  if (!is_real && !shifts) return {};
  return (is_real ? found->map.scaled(cell) : Homography{}) * seen.view.to_frame().inverse();
}

bool CameraWatch::keeps_sliding(const Observation& seen, double now) {
  constexpr float kMuchCoverage = 0.2F;
  constexpr int kTellingSlides = 4;
  const cv::Mat1b before = std::exchange(last_frame_, {});
  const int slides = std::exchange(slides_, 0);
  if (seen.found.coverage < kMuchCoverage || now < next_slide_check_) return false;
  const cv::Mat1b grid = plane_of(seen.view.grid);
  if (!before.empty()) {
    Aligner aligner;
    aligner.set_reference(before);
    const std::optional<Alignment> found = aligner.align(grid, {});
    if (!found || found->support < kLeastSupportToSetOff || distance_between(found->map, {}, grid.size()) < kCertain ||
        !helps(found->map, seen.view.grid, before)) {
      next_slide_check_ = now + kCheckSpacing;
      return false;
    }
    slides_ = slides + 1;
  }
  last_frame_ = grid.clone();
  return slides_ >= kTellingSlides;
}

std::optional<Alignment> CameraWatch::align(const Observation& seen, double now) {
  if (!reference_time_ || now - *reference_time_ > kReferenceSpacing) {
    aligner_.set_reference(plane_of(seen.light.background));
    reference_time_ = now;
  }
  const cv::Mat1b grid = plane_of(seen.view.grid);
  const float coverage = seen.found.coverage;
  const bool has_risen = coverage > coverage_at_search_ + kCoverageRise;
  if (has_risen) coverage_at_search_ = coverage;
  std::optional<Alignment> near = aligner_.refine(grid, {});
  // What a camera pans with stays in its place, so a part that fits is not enough.
  if (near && near->support >= (has_risen ? kSureSupport : kLeastSupportToSetOff)) return near;
  if (!has_risen && (coverage < kCoverageRise || now < next_search_)) return {};
  next_search_ = now + kSearchSpacing;
  return aligner_.align(grid, {});
}

}  // namespace rpca
