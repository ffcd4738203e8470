#include "joiner.hpp"

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <tuple>
#include <utility>

namespace rpca::python {
namespace {

// Each range rounds its times to the microsecond, from an origin of its own.
constexpr std::int64_t kSameFrame = 2;

double box_overlap(const Object& a, const Object& b) {
  const double width = std::max(std::min(a.x + a.width, b.x + b.width) - std::max(a.x, b.x), 0);
  const double height = std::max(std::min(a.y + a.height, b.y + b.height) - std::max(a.y, b.y), 0);
  return width * height / (1.0 * a.width * a.height + 1.0 * b.width * b.height - width * height);
}

template <class T>
std::span<const T> take_front(std::span<const T>& items, std::size_t count) {
  return std::exchange(items, items.subspan(count)).first(count);
}

}  // namespace

void Joiner::add(const Range& range, const Visit& visit) {
  std::span<const Track> all_tracks = range.tracks;
  std::span<const std::int64_t> all_hidden = range.hidden;
  std::vector<Sighting> seam;
  bool is_past_cut = false;
  std::int64_t time = 0;
  for (const Range::Frame& frame : range.frames) {
    time += frame.step;
    const auto tracks = take_front(all_tracks, frame.tracks);
    const auto hidden = take_front(all_hidden, frame.hidden);
    if (!is_past_cut && !tail_.empty() && time <= tail_.back().time + kSameFrame) {
      seam.push_back({time, {tracks.begin(), tracks.end()}});
      continue;
    }
    if (!std::exchange(is_past_cut, true)) match(seam);

    translate(tracks, hidden);
    report_.reliable = frame.reliable != 0;
    report_.scene_change = frame.scene_change != 0;
    visit(static_cast<double>(time) / kMicrosecondsPerSecond, report_);
    tail_.push_back({time, report_.tracks});
    while (static_cast<double>(time - tail_.front().time) / kMicrosecondsPerSecond > kSeam) tail_.pop_front();
  }
}

// The frame nearest to the cut decides. Earlier ones are for tracks that either range has out of sight there.
void Joiner::match(std::span<const Sighting> seam) {
  identities_.clear();
  std::unordered_set<std::int64_t> open{report_.hidden.begin(), report_.hidden.end()};
  for (const Track& track : report_.tracks) open.insert(track.id);
  for (const Sighting& theirs : std::views::reverse(seam)) {
    const auto ours = std::ranges::lower_bound(tail_, theirs.time - kSameFrame, {}, &Sighting::time);
    if (ours->time <= theirs.time + kSameFrame) match_frame(ours->tracks, theirs.tracks, open);
  }
}

void Joiner::match_frame(std::span<const Track> ours, std::span<const Track> theirs,
                         std::unordered_set<std::int64_t>& open) {
  constexpr double kLeastOverlap = 0.2;
  struct Pair {
    double overlap;
    const Track* earlier;
    const Track* later;
  };
  std::vector<Pair> pairs;
  for (const Track& earlier : ours) {
    if (!open.contains(earlier.id)) continue;
    for (const Track& later : theirs) {
      const double overlap = box_overlap(earlier, later);
      if (overlap >= kLeastOverlap) pairs.push_back({overlap, &earlier, &later});
    }
  }
  std::ranges::stable_sort(pairs, std::greater{}, &Pair::overlap);
  for (const auto& [overlap, earlier, later] : pairs) {
    if (identities_.contains(later->id) || open.erase(earlier->id) == 0) continue;
    identities_[later->id] = {earlier->id, earlier->origin, earlier->age - later->age};
  }
}

void Joiner::translate(std::span<const Track> tracks, std::span<const std::int64_t> hidden) {
  report_.tracks.assign(tracks.begin(), tracks.end());
  for (Track& track : report_.tracks) {
    Identity& identity = identities_[track.id];
    if (identity.id == 0) identity = {++last_id_, track.origin, 0};
    track.id = identity.id;
    track.origin = identity.origin;
    track.age += identity.extra_age;
  }
  std::ranges::sort(report_.tracks, {}, &Track::id);
  report_.hidden.clear();
  for (const std::int64_t id : hidden) {
    if (const auto known = identities_.find(id); known != identities_.end()) report_.hidden.push_back(known->second.id);
  }
}

}  // namespace rpca::python
