#include "detect/aligner.hpp"

#include <numeric>

#include "image/grid.hpp"
#include "linalg/quantile.hpp"

namespace rpca {
namespace {

// In elements of a level.
constexpr int kLeastLevelSide = 22;
constexpr double kAgreement = 0.5;
// It takes this many landmarks, and this share of those in view, to agree. With the last share there is no need to
// look further afield.
constexpr std::size_t kFewestAgreeing = 7;
constexpr double kLeastSupport = 0.12;
constexpr double kAmpleSupport = 0.5;
constexpr double kNearlyAsUsual = 0.85;
constexpr double kLeastOverlap = 0.3;

Alignment align_level(std::span<const Landmark> landmarks, const cv::Mat1b& picture, const Homography& guess) {
  const Homography to_picture = guess.inverse();
  std::vector<Sighting> sightings;
  double in_view = 0;
  for (const Landmark& landmark : landmarks) {
    if (!landmark.is_in_view(picture.size(), to_picture)) continue;
    ++in_view;
    if (const auto place = landmark.find(picture, to_picture)) sightings.push_back({guess(*place), landmark.centre()});
  }
  const CameraFit fit = fit_camera(sightings, guess.bounds_of(box_of(picture.size())), kAgreement);
  if (fit.agreeing.size() < kFewestAgreeing) return {guess, 0};
  for (Sighting& sighting : sightings) sighting.from = to_picture(sighting.from);
  return {fit.map * guess, static_cast<double>(fit.agreeing.size()) / in_view, std::move(sightings)};
}

std::optional<Alignment> if_supported(const Alignment& alignment) {
  return alignment.support >= kLeastSupport ? std::optional{alignment} : std::nullopt;
}

// A picture's slopes, capped so that they are much the same in any light. Flat and unknown places have none.
cv::Mat capped_slopes(cv::Size size, const auto& level_at) {
  cv::Mat_<cv::Vec<std::int8_t, 2>> slopes(size, {0, 0});
  for (int y = 0; y + 1 < size.height; ++y) {
    for (int x = 0; x + 1 < size.width; ++x) {
      const int here = level_at(cv::Point{x, y});
      const int right = level_at(cv::Point{x + 1, y});
      const int below = level_at(cv::Point{x, y + 1});
      if (std::min({here, right, below}) < 0) continue;
      slopes(y, x) = cv::Vec2i{std::clamp((right - here) / 2, -3, 3), std::clamp((below - here) / 2, -3, 3)};
    }
  }
  return slopes;
}

}  // namespace

double Alignment::miss_of(const Homography& other, double share) const {
  std::vector<float> misses(sightings.size());
  std::ranges::transform(sightings, misses.begin(), [&](const Sighting& sighting) {
    return static_cast<float>(cv::norm(other(sighting.from) - sighting.to));
  });
  return quantile_of(misses, share);
}

void Aligner::set_reference(const cv::Mat1b& reference, const BitMask& unknown) {
  levels_.assign(1, {.reference = reference.clone(), .unknown = {}, .landmarks = {}, .picture = {}});
  if (!unknown.size().empty()) {
    levels_[0].unknown = padded_plane(unknown.size());
    for (int y = 0; y < reference.rows; ++y) unknown.get_row(y, levels_[0].unknown[y]);
  }
  levels_[0].landmarks = pick_landmarks(reference, levels_[0].unknown);
}

std::optional<Alignment> Aligner::refine(const cv::Mat1b& picture, const Homography& guess) const {
  return if_supported(align_level(*levels_.front().landmarks, picture, guess));
}

std::optional<Alignment> Aligner::align(const cv::Mat1b& picture, const Homography& guess, double usual_support) {
  std::optional<Alignment> best = refine(picture, guess);
  if (best && best->support >= std::max(kNearlyAsUsual * usual_support, kAmpleSupport)) return best;

  levels_[0].picture = picture;
  for (std::size_t i = 1; std::min(picture.rows, picture.cols) >> i >= kLeastLevelSide; ++i) {
    if (i == levels_.size()) {
      levels_.emplace_back();
      shrink(levels_[i - 1].reference, 2, levels_[i].reference);
      if (!levels_[0].unknown.empty()) shrink(levels_[i - 1].unknown, 2, levels_[i].unknown);
    }
    shrink(levels_[i - 1].picture, 2, levels_[i].picture);
  }
  const int top = static_cast<int>(levels_.size()) - 1;
  const double ample = std::clamp(kNearlyAsUsual * usual_support, kAmpleSupport / 2, kAmpleSupport);
  const auto is_ample = [&](const std::optional<Alignment>& next) {
    if (next && (!best || next->support > best->support)) best = next;
    return best && best->support >= ample;
  };
  if (!is_ample(descend(std::min(top, 1), guess)) && (top <= 1 || !is_ample(descend(top, guess)))) {
    is_ample(descend(top, search(guess)));
  }
  return best;
}

std::optional<Alignment> Aligner::descend(int from_level, Homography guess) {
  for (int index = from_level; index > 0; --index) {
    Level& level = levels_[index];
    if (!level.landmarks) level.landmarks = pick_landmarks(level.reference, level.unknown);
    const double factor = 1 << index;
    guess = align_level(*level.landmarks, level.picture, guess.scaled(1 / factor)).map.scaled(factor);
  }
  return refine(levels_[0].picture, guess);
}

// Tries every shift of the smallest level.
Homography Aligner::search(const Homography& guess) const {
  const Level& top = levels_.back();
  const double factor = 1 << (levels_.size() - 1);
  const Homography to_picture = guess.scaled(1 / factor).inverse();
  const cv::Rect whole{{}, top.reference.size()};
  const cv::Mat known = capped_slopes(whole.size(), [&](cv::Point at) {
    return top.unknown.empty() || top.unknown(at) == 0 ? int{top.reference(at)} : -1;
  });
  // The picture is turned as the guess has it, and lies in the middle.
  const cv::Point2d centring = guess.scaled(1 / factor)(cv::Point2d{cv::Point{top.picture.size()}} / 2) -
                               cv::Point2d{cv::Point{top.picture.size()}} / 2;
  const cv::Mat shown = capped_slopes(top.picture.size(), [&](cv::Point at) {
    const cv::Point2d place = to_picture(cv::Point2d{at} + centring + cv::Point2d{0.5, 0.5});
    return box_of(top.picture.size()).contains(place) ? int{top.picture(cvFloor(place.y), cvFloor(place.x))} : -1;
  });
  cv::Point2d best = centring;
  double most = 0;
  for (int y = -shown.rows; y < whole.height; ++y) {
    for (int x = -shown.cols; x < whole.width; ++x) {
      const cv::Rect common = whole & cv::Rect{{x, y}, shown.size()};
      if (common.area() < kLeastOverlap * shown.size().area()) continue;
      int sum = 0;
      for (int row = common.y; row < common.br().y; ++row) {
        const std::int8_t* a = known.ptr<std::int8_t>(row, common.x);
        sum = std::inner_product(a, a + 2 * common.width, shown.ptr<std::int8_t>(row - y, common.x - x), sum);
      }
      if (const double score = sum / std::sqrt(common.area()); score > most) {
        most = score;
        best = cv::Point{x, y};
      }
    }
  }
  return Homography::shift(factor * (best - centring)) * guess;
}

}  // namespace rpca
