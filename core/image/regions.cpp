#include "image/regions.hpp"

#include <algorithm>

namespace rpca {

// Until the last loop of find(), a run's `region` is its parent in a union-find forest, and never a later run.
int Regions::root(int run) {
  while (runs_[run].region != run) run = runs_[run].region = runs_[runs_[run].region].region;
  return run;
}

void Regions::find(const BitMask& mask, bool value) {
  const int reach = value ? 1 : 0;
  runs_.clear();
  runs_.reserve(2 * static_cast<std::size_t>(mask.size().height));
  regions_.clear();
  int above = 0;
  for (int y = 0; y < mask.size().height; ++y) {
    const int above_end = static_cast<int>(runs_.size());
    mask.for_each_run(y, value, [&](int first, int end) {
      const int self = static_cast<int>(runs_.size());
      runs_.push_back({y, first, end, self});
      while (above < above_end && runs_[above].end + reach <= first) ++above;
      for (int other = above; other < above_end && runs_[other].first < end + reach; ++other) {
        const auto [earlier, later] = std::minmax({root(other), root(self)});
        runs_[later].region = earlier;
      }
    });
    above = above_end;
  }
  for (int index = 0; Run & run : runs_) {
    if (run.region == index++) {
      run.region = static_cast<int>(regions_.size());
      regions_.push_back({{run.first, run.y, 0, 0}, 0});
    } else {
      run.region = runs_[run.region].region;
    }
    Region& region = regions_[run.region];
    const int left = std::min(region.box.x, run.first);
    region.box = {left, region.box.y, std::max(region.box.br().x, run.end) - left, run.y + 1 - region.box.y};
    region.area += run.end - run.first;
  }
}

std::vector<int> Regions::overlaps(const BitMask& other) const {
  std::vector<int> counts(regions_.size());
  for (const Run& run : runs_) counts[run.region] += other.count(run.y, run.first, run.end);
  return counts;
}

std::vector<cv::Point2d> Regions::centroids() const {
  std::vector<cv::Point2d> sums(regions_.size());
  for (const Run& run : runs_) {
    sums[run.region] += cv::Point2d{(run.first + run.end) / 2.0, run.y + 0.5} * (run.end - run.first);
  }
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] /= regions_[i].area;
  return sums;
}

}  // namespace rpca
