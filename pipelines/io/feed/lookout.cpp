#include "io/feed/lookout.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rpca::io {
namespace {

// An outline wavers by this many pixels, or by this share of its box.
constexpr int kWaverPixels = 4;
constexpr double kWaverShare = 0.1;

// A flicker is as small as a line of text, in shares of the frame's height and area.
constexpr double kTallestFlicker = 0.08;
constexpr double kLargestFlicker = 0.02;
constexpr int kAlarmsToIgnore = 3;
constexpr double kFlickerMemory = 90;  // seconds, so that a clock without seconds stays known
constexpr std::size_t kMostFlickers = 64;

cv::Rect widened(const cv::Rect& box, int margin) {
  return box - cv::Point{margin, margin} + cv::Size{2 * margin, 2 * margin};
}

bool is_same_place(const cv::Rect& a, const cv::Rect& b) {
  const auto agree = [](int start, int length, int other_start, int other_length) {
    const int moved = std::max(std::abs(start - other_start), std::abs(start + length - other_start - other_length));
    return moved <= std::max<double>(kWaverPixels, kWaverShare * length);
  };
  return agree(a.x, a.width, b.x, b.width) && agree(a.y, a.height, b.y, b.height);
}

void add_unmatched(const std::vector<cv::Rect>& these, const std::vector<cv::Rect>& those, std::vector<cv::Rect>& to) {
  for (const cv::Rect& box : these) {
    if (std::ranges::none_of(those, [&](const cv::Rect& other) { return is_same_place(box, other); }))
      to.push_back(box);
  }
}

}  // namespace

bool Lookout::is_quiet_until(const VideoFrame& key) {
  const std::optional<Boxes> before = std::exchange(last_sight_, glance(key));
  const Boxes last_alarms = std::exchange(alarms_, {});
  if (!session_.is_idle() || !before || !last_sight_) return false;

  std::erase_if(flickers_, [&](const Flicker& flicker) { return key.time - flicker.last_change > kFlickerMemory; });
  for (const cv::Rect& box : last_alarms) note_false_alarm(box, key);
  add_unmatched(*before, *last_sight_, alarms_);
  add_unmatched(*last_sight_, *before, alarms_);
  std::erase_if(alarms_, [&](const cv::Rect& box) { return is_flicker(box, key.time); });
  return alarms_.empty();
}

std::optional<Lookout::Boxes> Lookout::glance(const VideoFrame& key) {
  const auto objects = session_.fits(key.format()) ? session_.glance(key.view()) : std::nullopt;
  if (!objects) return std::nullopt;
  Boxes boxes;
  for (const Object& object : *objects) boxes.emplace_back(object.x, object.y, object.width, object.height);
  return boxes;
}

void Lookout::note_false_alarm(const cv::Rect& box, const VideoFrame& key) {
  const VideoFormat& format = key.format();
  const auto is_small = [&](const cv::Rect& part) {
    return part.height <= kTallestFlicker * format.height &&
           part.area() <= kLargestFlicker * format.width * format.height;
  };
  const auto known = std::ranges::find_if(flickers_, [&](const Flicker& flicker) {
    return !(widened(flicker.box, flicker.box.height / 2) & box).empty() && is_small(flicker.box | box);
  });
  if (known != flickers_.end()) {
    const int news = known->last_alarm < key.time ? 1 : 0;
    *known = {known->box | box, known->false_alarms + news, key.time, key.time};
  } else if (is_small(box) && flickers_.size() < kMostFlickers) {
    flickers_.push_back({box, 1, key.time, key.time});
  }
}

bool Lookout::is_flicker(const cv::Rect& box, double time) {
  const auto known = std::ranges::find_if(flickers_, [&](const Flicker& flicker) {
    return flicker.false_alarms >= kAlarmsToIgnore && (widened(flicker.box, kWaverPixels) & box) == box;
  });
  if (known == flickers_.end()) return false;
  known->last_change = time;
  return true;
}

}  // namespace rpca::io
