#pragma once

#include <optional>
#include <vector>

#include "objects/crossings.hpp"
#include "objects/event_clock.hpp"
#include "objects/path.hpp"
#include "rpca/motion.hpp"

namespace rpca {

/// How good a picture a frame is of the track.
[[nodiscard]] double picture_worth(const Track& track, const VideoFormat& format);

/// One track's events, from object-start to object-end.
class ObjectStory {
 public:
  /// What all tracks of a frame have in common.
  struct Stage {
    const EventClock& clock;
    const Site& site;
    const VideoFormat& format;
    const Settings& settings;
  };

  ObjectStory(const Track& first, const EventClock& clock);

  /// The track is in sight, or else hidden. Events are added to `events`.
  void see(const Track& track, const Stage& stage, std::vector<MotionEvent>& events);
  void hide();
  void end(const Site& site, std::vector<MotionEvent>& events);
  /// The site has other regions and lines now.
  void forget_site();

  /// If it counts as motion in this frame, since when it has.
  [[nodiscard]] std::optional<Instant> moving_since() const { return has_started_ ? moving_since_ : std::nullopt; }
  [[nodiscard]] Site::RegionSet regions() const { return regions_; }

 private:
  [[nodiscard]] MotionEvent event_now(MotionEvent::Kind kind, double time, const Site& site) const;
  void note_view(const Stage& stage);
  void note_crossings(const std::vector<Crossing>& crossings, const Site& site);
  void note_rest(const Stage& stage, std::vector<MotionEvent>& events);
  void tell_crossings(std::vector<MotionEvent>& events);

  Track last_;
  Instant last_seen_;
  Instant start_;
  bool has_started_ = false;
  std::optional<Instant> moving_since_;
  std::optional<Point> stopped_at_;
  Site::RegionSet regions_ = 0;
  Path path_;
  CrossingFinder crossing_finder_;
  std::vector<MotionEvent> untold_crossings_;  // they wait for the start
  double best_worth_ = -1;
  MotionEvent end_{.kind = MotionEvent::Kind::kObjectEnd};
};

}  // namespace rpca
