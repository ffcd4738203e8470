#include "objects/object_story.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace rpca {
namespace {

// Seconds. A shorter rest may be the time that something slow takes to move by a pixel.
constexpr double kShortestRest = 1;
// Of an object that goes to and fro outside all regions.
constexpr std::size_t kMostUntoldCrossings = Shape::kMostOfAKind;

}  // namespace

double picture_worth(const Track& track, const VideoFormat& format) {
  // What the frame's edge cuts off makes a poor picture, even though it is near and so large.
  constexpr double kWorthAtEdge = 0.1;
  constexpr int kEdge = 2;
  const bool at_edge = std::min({track.x, track.y, format.width - track.x - track.width,
                                 format.height - track.y - track.height}) < kEdge;
  return at_edge ? kWorthAtEdge * track.area : track.area;
}

ObjectStory::ObjectStory(const Track& first, const EventClock& clock)
    : moving_since_{clock.ago(first.age)},
      path_{{clock.ago(first.age).time, first.origin}},
      crossing_finder_{first.origin} {}

void ObjectStory::see(const Track& track, const Stage& stage, std::vector<MotionEvent>& events) {
  last_ = track;
  last_seen_ = stage.clock.now();
  note_view(stage);
  note_crossings(crossing_finder_.follow(track, last_seen_.time, stage.site), stage.site);

  const bool counts = regions_ != 0 || stage.site.regions().empty();
  // Something that has turned up is news, even if it lies still by now.
  const bool moves = counts && (!has_started_ || track.rest < kShortestRest);
  moving_since_ = moves ? std::optional{moving_since_.value_or(last_seen_)} : std::nullopt;
  if (!has_started_ && moving_since_ && track.age + kTimeSlack >= stage.settings.min_duration) {
    has_started_ = true;
    start_ = *moving_since_;
    events.push_back(event_now(MotionEvent::Kind::kObjectStart, start_.time, stage.site));
  }
  if (!has_started_) return;
  tell_crossings(events);
  if (counts) note_rest(stage, events);
}

void ObjectStory::hide() {
  if (has_started_) moving_since_.reset();
}

void ObjectStory::end(const Site& site, std::vector<MotionEvent>& events) {
  if (!has_started_) return;
  note_crossings(crossing_finder_.conclude(last_, site), site);
  tell_crossings(events);
  end_.time = last_seen_.time;
  end_.duration = last_seen_.elapsed - start_.elapsed;
  end_.path = path_.points();
  events.push_back(std::move(end_));
}

void ObjectStory::forget_site() {
  regions_ = 0;
  crossing_finder_.forget_lines();
}

MotionEvent ObjectStory::event_now(MotionEvent::Kind kind, double time, const Site& site) const {
  MotionEvent event{.kind = kind, .time = time, .area = last_.area, .objects = {last_}, .best_time = last_seen_.time};
  site.add_names(regions_, event.regions);
  return event;
}

void ObjectStory::note_view(const Stage& stage) {
  const Site::RegionSet before = std::exchange(regions_, stage.site.regions_of(last_));
  stage.site.add_names(regions_ & ~before, end_.regions);
  // The jitter of a parked car would crowd out the way that it came.
  const PathPoint point{last_seen_.time, last_.centroid};
  if (last_.rest < kShortestRest) {
    path_.extend(point);
  } else {
    path_.stay(point);
  }

  const double worth = picture_worth(last_, stage.format);
  if (worth <= best_worth_) return;
  best_worth_ = worth;
  end_.best_time = last_seen_.time;
  end_.area = last_.area;
  end_.objects.assign(1, last_);
}

void ObjectStory::note_crossings(const std::vector<Crossing>& crossings, const Site& site) {
  for (const Crossing& crossing : crossings) {
    if (untold_crossings_.size() == kMostUntoldCrossings) untold_crossings_.erase(untold_crossings_.begin());
    MotionEvent& event =
        untold_crossings_.emplace_back(event_now(MotionEvent::Kind::kLineCrossed, crossing.time, site));
    event.line = crossing.line;
    event.direction = crossing.direction;
  }
}

void ObjectStory::tell_crossings(std::vector<MotionEvent>& events) {
  std::ranges::move(untold_crossings_, std::back_inserter(events));
  untold_crossings_.clear();
}

void ObjectStory::note_rest(const Stage& stage, std::vector<MotionEvent>& events) {
  // A stir on the spot is no new stop.
  if (stopped_at_ && (std::abs(last_.centroid.x - stopped_at_->x) > last_.width / 2.0 ||
                      std::abs(last_.centroid.y - stopped_at_->y) > last_.height / 2.0)) {
    stopped_at_.reset();
  }
  if (stopped_at_ || last_.rest + kTimeSlack < std::max(stage.settings.quiet_time, kShortestRest)) return;
  stopped_at_ = last_.centroid;
  const Instant since = later(start_, stage.clock.ago(last_.rest));
  events.push_back(event_now(MotionEvent::Kind::kObjectStopped, since.time, stage.site));
}

}  // namespace rpca
