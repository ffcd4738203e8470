#include "plate/survey.hpp"

#include <opencv2/core.hpp>
#include <utility>

#include "plate/distance.hpp"

namespace rpca {
namespace {

// Frames that are nearer in time than this show what moves.
constexpr double kFollowSeconds = 0.11;

}  // namespace

Survey::Survey(const Geometry& geometry, int capacity)
    : geometry_{geometry}, stabiliser_{geometry}, collector_{geometry}, capacity_{static_cast<std::size_t>(capacity)} {}

void Survey::add(ConstFrameView frame, double time) {
  if (shots_.empty()) {
    shots_.push_back({time, pyramid_of(geometry_, frame), {}});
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

  Registration& view = stabiliser_.locate(frame, shots_.front().picture.grid);
  cv::Mat1b since_last;
  for (Shot& shot : shots_) {
    if (!follows(shot)) continue;
    const cv::Mat1b motion = cell_distance(shot.picture.grid, view.grid);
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
}

void Survey::gather_glimpses(const Registration& view, double time, bool adjacent) {
  if (!last_grid_.view()) {
    last_grid_ = Frame{geometry_.grid.format()};
  } else if (adjacent || time - last_time_ < kFollowSeconds) {
    collector_.add(view.full, view.grid, cell_distance(last_grid_, view.grid));
  }
  copy_frame(last_grid_.format(), view.grid.view(), last_grid_.view());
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
