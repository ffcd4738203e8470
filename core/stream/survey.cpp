#include "stream/survey.hpp"

#include <opencv2/imgproc.hpp>

#include "image/grid.hpp"

namespace rpca {

Survey::Survey(const Geometry& geometry, int capacity)
    : geometry_{geometry}, reduce_{geometry}, capacity_{static_cast<std::size_t>(capacity)}, next_grid_{geometry.grid.format()} {}

void Survey::add(ConstFrameView frame, double time) {
  const bool full = shots_.size() == capacity_;
  const bool keep = !full || time - shots_.back().time > (shots_.back().time - shots_.front().time) / static_cast<double>(capacity_);
  if (keep || last_was_kept_) reduce_(frame, next_grid_.view());
  cv::Mat1f motion;
  if (last_was_kept_) {
    motion = patch_distance(shots_.back().picture.grid, next_grid_);
    // Where every frame is kept, each has two neighbours. The nearer in looks is the one from the same run.
    cv::Mat1f& known = shots_.back().motion;
    if (known.empty() || cv::sum(motion)[0] < cv::sum(known)[0]) known = motion;
  }
  last_was_kept_ = keep;
  if (!keep) return;

  Shot shot{.time = time, .picture = {}, .motion = motion};
  if (full) {
    const auto hole_without = [&](std::size_t i) { return (i + 1 < capacity_ ? shots_[i + 1].time : time) - shots_[i - 1].time; };
    std::size_t spare = 1;
    for (std::size_t i = 2; i < capacity_; ++i) {
      if (hole_without(i) < hole_without(spare)) spare = i;
    }
    shot.picture = std::move(shots_[spare].picture);
    shots_.erase(shots_.begin() + static_cast<std::ptrdiff_t>(spare));
  } else {
    shot.picture = Picture{geometry_};
  }
  copy_frame(geometry_.full.format(), frame, shot.picture.full.view());
  std::swap(shot.picture.grid, next_grid_);
  shots_.push_back(std::move(shot));
}

cv::Mat1f patch_distance(const Frame& a, const Frame& b) {
  const cv::Size size = size_of(a.format());
  cv::Mat1b sum = cv::Mat1b::zeros(size), difference, small;
  for (int c = 0; c < a.format().pixel->component_count(); ++c) {
    cv::absdiff(plane_of(a, c), plane_of(b, c), difference);
    sum += difference;
  }
  cv::Mat1b padded;
  cv::copyMakeBorder(sum, padded, 0, -size.height & (kPatch - 1), 0, -size.width & (kPatch - 1), cv::BORDER_REPLICATE);
  cv::resize(padded, small, padded.size() / 2, 0, 0, cv::INTER_AREA);
  cv::resize(small, sum, small.size() / 2, 0, 0, cv::INTER_AREA);
  cv::Mat1f out;
  sum.convertTo(out, CV_32F);
  return out;
}

}  // namespace rpca
