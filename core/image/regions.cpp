#include "image/regions.hpp"

#include <algorithm>

namespace rpca {
namespace {

// Until the regions are measured, a run's `region` is its parent in a union-find forest, and never a later run.
int root_of(Regions::Run* runs, int run) {
  while (runs[run].region != run) run = runs[run].region = runs[runs[run].region].region;
  return run;
}

}  // namespace

void Regions::find(const BitMask& mask, bool value) {
  // It has room for any row, so that adding a run needs no check.
  thread_local std::vector<Run> room;
  const auto [width, height] = mask.size();
  const int reach = value ? 1 : 0;
  int count = 0;
  int above = 0;
  for (int y = 0; y < height; ++y) {
    if (std::ssize(room) <= count + width / 2) room.resize(2 * (static_cast<std::size_t>(count) + width));
    Run* const runs = room.data();
    const int above_end = count;
    mask.for_each_run(y, value, [&](int first, int end) {
      int parent = count;
      while (above < above_end && runs[above].end + reach <= first) ++above;
      for (int other = above; other < above_end && runs[other].first < end + reach; ++other) {
        const int root = root_of(runs, other);
        if (parent != count) runs[std::max(root, parent)].region = std::min(root, parent);
        parent = std::min(root, parent);
      }
      runs[count++] = {y, first, end, parent};
    });
    above = above_end;
  }
  runs_.assign(room.begin(), room.begin() + count);
  measure_regions();
}

void Regions::measure_regions() {
  regions_.clear();
  // Until the end, a box has its far corner in place of its size.
  for (int index = 0; Run & run : runs_) {
    if (run.region == index++) {
      run.region = static_cast<int>(regions_.size());
      regions_.push_back({{run.first, run.y, 0, 0}, 0});
    } else {
      run.region = runs_[run.region].region;
    }
    Region& region = regions_[run.region];
    region.box.x = std::min(region.box.x, run.first);
    region.box.width = std::max(region.box.width, run.end);
    region.box.height = run.y + 1;
    region.area += run.end - run.first;
  }
  for (Region& region : regions_) region.box -= cv::Size{region.box.tl()};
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
