#include "plate/pose_finder.hpp"

#include <bit>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "image/grid.hpp"
#include "video/warper.hpp"

namespace rpca {
namespace {

// In cells: how far a landmark may be off and still stay, and how far a corner goes before the camera has moved.
constexpr double kStayed = 0.2;
constexpr double kMoved = 0.5;
// With fewer landmarks a frame is blank, as at the start of a fade.
constexpr std::size_t kFewestLandmarks = 16;
// Shares of the landmarks: so many that stay settle it, and it takes so many that agree to say that the camera moves.
constexpr double kSurelyFixed = 0.4;
constexpr double kSupportToSetOff = 0.3;
// An object can carry most landmarks away, but then at least this share as many stay behind.
constexpr double kStayersBesideObject = 0.15;
// An anchor will do if it shares this much of the view, and this share of its landmarks there agree.
constexpr double kAmpleOverlap = 0.6;
constexpr double kAmpleAgreement = 0.3;
constexpr std::size_t kMostAnchors = 64;
constexpr std::size_t kAnchorsTried = 3;
// With this share of the landmarks in their places, the view is not far off.
constexpr double kNearlyFixed = 0.05;
// In frames: how long searches go on in vain, and the most that then goes by between two.
constexpr int kPatience = 3;
constexpr int kLongestRest = 64;
constexpr int kMostFailedTurns = 8;

Homography turned_by(double degrees, cv::Size size) {
  const cv::Point2d centre = box_of(size).br() / 2;
  const double sine = std::sin(degrees * std::numbers::pi / 180);
  const double cosine = std::sqrt(1 - sine * sine);
  return Homography::shift(centre) * Homography{{cosine, -sine, 0, sine, cosine, 0, 0, 0, 1}} *
         Homography::shift(-centre);
}

// A camera moves all of the picture. Traffic on a bare road moves every landmark, but leaves the road's lines behind.
bool moves_all_over(const cv::Mat1b& before, const cv::Mat1b& after, const Homography& map) {
  constexpr int kTiles = 8;
  // A tile is helped by the map, or harmed, if its misfit falls to this share with it, or without.
  constexpr double kHelped = 0.6;
  constexpr double kHarmed = 0.8;
  // Of the tiles, this share must be helped, and at most this share as many harmed.
  constexpr double kLeastHelped = 0.3;
  constexpr double kMostHarmed = 0.15;
  const VideoFormat format{&pixel_format("GRAY8"), after.cols, after.rows, true};
  Frame moved{format};
  Warper{}.warp(format, {{before.data}, {static_cast<std::ptrdiff_t>(before.step[0])}}, map, {{}, after.size()},
                moved.view(), Interpolation::kCubic);
  const auto misfit_of = [&](const cv::Mat1b& picture) {
    cv::Mat1s difference;
    cv::subtract(picture, after, difference, cv::noArray(), CV_16S);
    cv::Mat1s around;
    cv::blur(difference, around, {5, 5});
    return cv::Mat1s{cv::abs(difference - around)};
  };
  const cv::Mat1s with = misfit_of(plane_of(moved));
  const cv::Mat1s without = misfit_of(before);
  const cv::Size tile = after.size() / kTiles;
  int tiles = 0;
  int helped = 0;
  int harmed = 0;
  for (int i = 0; i < kTiles * kTiles; ++i) {
    const cv::Rect box{{i % kTiles * tile.width, i / kTiles * tile.height}, tile};
    if (const cv::Rect2d source = map.bounds_of(box); (source & box_of(before.size())).area() < 0.9 * source.area())
      continue;
    ++tiles;
    helped += cv::sum(with(box))[0] < kHelped * cv::sum(without(box))[0] ? 1 : 0;
    harmed += cv::sum(without(box))[0] < kHarmed * cv::sum(with(box))[0] ? 1 : 0;
  }
  return helped > kLeastHelped * tiles && harmed <= kMostHarmed * helped;
}

}  // namespace

double overlap_of(const Homography& map, cv::Size size) {
  constexpr int kSteps = 10;
  int inside = 0;
  for (int y = 0; y < kSteps; ++y) {
    for (int x = 0; x < kSteps; ++x) {
      inside += box_of(size).contains(map({(x + 0.5) * size.width / kSteps, (y + 0.5) * size.height / kSteps})) ? 1 : 0;
    }
  }
  return static_cast<double>(inside) / (kSteps * kSteps);
}

std::optional<Homography> PoseFinder::locate(const cv::Mat1b& grid) {
  if (has_moved_) return follow(grid);
  if (landmarks_.size() >= kFewestLandmarks) {
    watch_for_motion(grid);
  } else {
    first_ = grid.clone();
    landmarks_ = pick_landmarks(grid, {});
    if (landmarks_.size() >= kFewestLandmarks) add_anchor(grid, {});
  }
  return pose_;
}

void PoseFinder::add_anchor(const cv::Mat1b& grid, const Homography& pose) {
  if (anchors_.size() == kMostAnchors) anchors_.erase(anchors_.begin() + kMostAnchors / 2);
  anchors_.push_back({{}, pose});
  anchors_.back().aligner.set_reference(grid);
}

void PoseFinder::watch_for_motion(const cv::Mat1b& grid) {
  const auto share = [&](auto count) { return static_cast<double>(count) / static_cast<double>(landmarks_.size()); };
  std::vector<cv::Point2d> stayers;
  for (const Landmark& landmark : landmarks_) {
    const std::optional<cv::Point2d> place = landmark.find(grid, {});
    if (place && cv::norm(*place - landmark.centre()) < kStayed) stayers.push_back(*place);
    if (share(stayers.size()) >= kSurelyFixed) return;
  }
  const bool is_near = share(stayers.size()) >= kNearlyFixed;

  const std::optional<Alignment> found = is_near ? anchors_[0].aligner.refine(grid, {}) : search(anchors_[0], grid, {});
  misses_ += is_near ? 0 : 1;
  if (!found || found->support < kSupportToSetOff || distance_between(found->map, {}, grid.size()) < kMoved) return;
  const auto against =
      std::ranges::count_if(stayers, [&](cv::Point2d at) { return cv::norm(found->map(at) - at) > 2 * kStayed; });
  if (share(against) > kStayersBesideObject * found->support) return;
  if (!moves_all_over(first_, grid, found->map)) return;
  has_moved_ = true;
  misses_ = 0;
  pose_ = found->map;
}

std::optional<Homography> PoseFinder::follow(const cv::Mat1b& grid) {
  const auto shared = [&](const Anchor& anchor, const Homography& pose) {
    return std::min(overlap_of(anchor.pose.inverse() * pose, grid.size()),
                    overlap_of(pose.inverse() * anchor.pose, grid.size()));
  };
  std::vector<std::pair<double, Anchor*>> choices;
  choices.reserve(anchors_.size());
  for (Anchor& anchor : anchors_) choices.emplace_back(std::min(shared(anchor, pose_), kAmpleOverlap), &anchor);
  std::ranges::sort(choices, {}, [](const auto& choice) { return std::pair{-choice.first, choice.second}; });
  // The newest looks most like this frame, and a camera that is lost may have come back anywhere.
  choices.resize(std::min(choices.size(), kAnchorsTried - 1));
  Anchor* last_try = misses_ == 0 ? &anchors_.back() : &anchors_[misses_ % anchors_.size()];
  if (std::ranges::count(choices, last_try, &std::pair<double, Anchor*>::second) == 0)
    choices.emplace_back(0, last_try);

  std::optional<Alignment> best;
  bool is_ample = false;
  for (const auto& [overlap, anchor] : choices) {
    const bool is_near = misses_ == 0 || overlap >= kAmpleOverlap;
    const std::optional<Alignment> found =
        search(*anchor, grid, is_near ? anchor->pose.inverse() * pose_ : Homography{});
    if (!found || (best && best->support >= found->support)) continue;
    best = {anchor->pose * found->map, found->support};
    is_ample = best->support >= kAmpleAgreement && shared(*anchor, best->map) >= kAmpleOverlap;
    if (best->support >= kAmpleAgreement) break;
  }
  misses_ = best ? 0 : misses_ + 1;
  if (!best) return {};
  pose_ = best->map;
  if (!is_ample) add_anchor(grid, pose_);
  return pose_;
}

// A search takes milliseconds, so they come ever more seldom while they fail, as they do behind a crowd or leaves.
std::optional<Alignment> PoseFinder::search(Anchor& anchor, const cv::Mat1b& grid, const Homography& guess) {
  std::optional<Alignment> best = anchor.aligner.refine(grid, guess);
  const bool is_due =
      misses_ < kPatience || std::has_single_bit(static_cast<unsigned>(misses_)) || misses_ % kLongestRest == 0;
  if (!is_due || (best && best->support >= kAmpleAgreement)) return best;
  best = anchor.aligner.align(grid, guess);
  // From one photo to the next, a hand may turn the camera further than the aligner reaches.
  for (const double degrees : {-4, 4, -8, 8}) {
    if (best || failed_turns_ >= kMostFailedTurns) break;
    best = anchor.aligner.align(grid, guess * turned_by(degrees, grid.size()));
    failed_turns_ = best ? 0 : failed_turns_ + 1;
  }
  return best;
}

}  // namespace rpca
