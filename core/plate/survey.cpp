#include "plate/survey.hpp"

#include <opencv2/core.hpp>
#include <utility>

#include "image/grid.hpp"
#include "plate/distance.hpp"
#include "plate/layers.hpp"

namespace rpca {
namespace {

// Frames that are nearer in time than this show what moves.
constexpr double kFollowSeconds = 0.11;
// A frame that shares less of the first one's view than this has too little to say.
constexpr double kLeastSharedView = 0.25;

// A shift by whole pixels blurs nothing.
Homography snapped(const Homography& map, cv::Size size) {
  constexpr double kNearEnough = 0.3;
  const cv::Point2d centre = box_of(size).br() / 2;
  const Homography shift = Homography::shift(cv::Point{map(centre) - centre});
  return distance_between(map, shift, size) < kNearEnough ? shift : map;
}

// The cells that either did not see. A mask without a size is clear.
BitMask either(const BitMask& a, const BitMask& b) { return a.size().empty() ? b : BitMask{a} |= b; }

}  // namespace

Survey::Survey(const Geometry& geometry, int capacity, bool steady)
    : geometry_{geometry},
      steady_{steady},
      reduce_{geometry.full, geometry.full.cell()},
      stabiliser_{geometry},
      collector_{geometry},
      capacity_{static_cast<std::size_t>(capacity)} {
  view_.grid = Frame{geometry.grid.format()};
  view_.unseen = BitMask{size_of(geometry.grid.format())};
}

void Survey::add(ConstFrameView frame, double time) {
  if (shots_.empty()) {
    shots_.push_back({time, pyramid_of(geometry_, frame), {}});
    static_cast<void>(poses_.locate(plane_of(shots_[0].picture.grid)));
    return;
  }
  const double spacing = (shots_.back().time - shots_.front().time) / static_cast<double>(capacity_);
  constexpr double kTriesPerGap = 3;
  const bool keep = shots_.size() < capacity_ || time - last_kept_ > spacing / kTriesPerGap;
  // Recorders repeat frames to fill their frame rate, so one follower is not enough to call a shot still.
  constexpr int kMostFollowers = 3;
  const auto follows = [&](const Shot& shot) {
    return shot.followers == 0 || (shot.followers < kMostFollowers && time - shot.time < kFollowSeconds);
  };
  const bool adjacent = !std::exchange(skipped_, !keep && !follows(shots_.back()));
  if (skipped_) return;

  Registration* const located = locate(frame);
  skipped_ = located == nullptr;
  if (skipped_) return;
  Registration& view = *located;
  cv::Mat1b since_last;
  for (Shot& shot : shots_) {
    if (!follows(shot)) continue;
    const cv::Mat1b motion = motion_between(shot.picture.grid, shot.unseen, view);
    if (shot.followers == 0) since_last = motion;
    // After the last frame of a run comes one from far away, which says less than the frame before did.
    const bool far =
        time - shot.time >= kFollowSeconds && !shot.motion.empty() && cv::sum(motion)[0] > cv::sum(shot.motion)[0];
    if (!far) shot.motion = shot.motion.empty() ? motion : cv::Mat1b{cv::max(shot.motion, motion)};
    ++shot.followers;
  }
  gather_glimpses(view, time, adjacent);
  if (!keep) return;
  const bool near = time - shots_.back().time < kFollowSeconds;
  last_kept_ = time;
  Pyramid picture = make_room();
  copy_frame(geometry_.full.format(), view.full, picture.full.view());
  std::swap(picture.grid, view.grid);
  shots_.push_back({time, std::move(picture), near ? since_last : cv::Mat1b{}});
  if (view.unseen.any()) shots_.back().unseen = view.unseen;
}

cv::Mat1b Survey::motion_between(const Frame& grid, const BitMask& unseen, const Registration& view) const {
  const BitMask unknown = either(unseen, view.unseen);
  return poses_.has_moved() ? warped_distance(grid, view.grid, unknown) : cell_distance(grid, view.grid, unknown);
}

std::vector<Shot>& Survey::shots() {
  fill_unseen(geometry_, shots_);
  return shots_;
}

// Null for a frame that is not of the first one's view.
Registration* Survey::locate(ConstFrameView frame) {
  view_.full = frame;
  reduce_(frame, view_.grid.view());
  if (!steady_) return &view_;
  const std::optional<Homography> pose = poses_.locate(plane_of(view_.grid));
  if (!poses_.has_moved()) {
    // The strip that a fixed camera's shake leaves out is too thin and too rare to sway a vote.
    Registration& shaken = stabiliser_.locate(frame, shots_.front().picture.grid);
    shaken.unseen.clear();
    return &shaken;
  }
  const cv::Size cells = view_.unseen.size();
  if (!pose || overlap_of(pose->inverse(), cells) < kLeastSharedView) return nullptr;

  const VideoFormat& format = geometry_.full.format();
  const double cell = geometry_.full.cell();
  const Homography map = snapped(pose->scaled(cell), size_of(format));
  if (!warped_.view()) warped_ = Frame{format};
  warper_.warp(format, frame, map.inverse(), {{}, size_of(format)}, warped_.view(), Interpolation::kCubic);
  view_.full = warped_.view();
  reduce_(view_.full, view_.grid.view());
  // All of a cell must lie in the frame.
  constexpr double kHalfCell = 0.45;
  view_.unseen = cells_under(box_of(cells), map.scaled(1 / cell), cells, kHalfCell).invert();
  return &view_;
}

void Survey::gather_glimpses(const Registration& view, double time, bool adjacent) {
  if (!last_grid_.view()) {
    last_grid_ = Frame{geometry_.grid.format()};
  } else if (adjacent || time - last_time_ < kFollowSeconds) {
    collector_.add(view.full, view.grid, motion_between(last_grid_, last_unseen_, view));
  }
  copy_frame(last_grid_.format(), view.grid.view(), last_grid_.view());
  last_unseen_ = view.unseen;
  last_time_ = time;
}

// Of the two shots that are nearest in time, the stiller stays. The first always does: it is the others' reference.
Pyramid Survey::make_room() {
  if (shots_.size() < capacity_) return {Frame{geometry_.full.format()}, Frame{geometry_.grid.format()}};
  auto spare = shots_.begin() + 1;
  for (auto shot = spare; shot != shots_.end(); ++shot) {
    if (shot->time - shot[-1].time < spare->time - spare[-1].time) spare = shot;
  }
  if (spare - 1 != shots_.begin() && cv::sum(spare[-1].motion)[0] > cv::sum(spare->motion)[0]) --spare;
  Pyramid picture = std::move(spare->picture);
  shots_.erase(spare);
  return picture;
}

}  // namespace rpca
