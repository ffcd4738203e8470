#include "image/regions.hpp"

#include <algorithm>
#include <cstring>

namespace rpca {
namespace {

int find_byte(const std::uint8_t* row, int from, int width, std::uint8_t value) {
  const void* found = std::memchr(row + from, value, width - from);
  return found != nullptr ? static_cast<int>(static_cast<const std::uint8_t*>(found) - row) : width;
}

}  // namespace

// Until the last loop of find(), a run's `region` is its parent in a union-find forest, and never a later run.
int Regions::root(int run) {
  while (runs_[run].region != run) run = runs_[run].region = runs_[runs_[run].region].region;
  return run;
}

void Regions::find(const cv::Mat1b& mask, std::uint8_t value) {
  const int reach = value == 0 ? 0 : 1;
  runs_.clear();
  regions_.clear();
  int above = 0;
  for (int y = 0; y < mask.rows; ++y) {
    const int above_end = static_cast<int>(runs_.size());
    for (int x = find_byte(mask[y], 0, mask.cols, value); x < mask.cols;) {
      const int end = find_byte(mask[y], x, mask.cols, 255 - value);
      const int self = static_cast<int>(runs_.size());
      runs_.push_back({y, x, end, self});
      while (above < above_end && runs_[above].end + reach <= x) ++above;
      for (int other = above; other < above_end && runs_[other].first < end + reach; ++other) {
        const auto [earlier, later] = std::minmax({root(other), root(self)});
        runs_[later].region = earlier;
      }
      x = find_byte(mask[y], end, mask.cols, value);
    }
    above = above_end;
  }
  for (int index = 0; Run & run : runs_) {
    if (run.region == index++) {
      run.region = static_cast<int>(regions_.size());
      regions_.emplace_back();
    } else {
      run.region = runs_[run.region].region;
    }
    regions_[run.region].box |= cv::Rect{run.first, run.y, run.end - run.first, 1};
    regions_[run.region].area += run.end - run.first;
  }
}

}  // namespace rpca
