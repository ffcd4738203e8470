#include "objects/track_ids.hpp"

#include <algorithm>

namespace rpca {

const FrameReport& TrackIds::renumber(const FrameReport& report) {
  ++frame_;
  report_ = report;
  for (Track& track : report_.tracks) {
    const auto [place, is_new] = known_.try_emplace(track.id);
    Known& known = place->second;
    if (known.id == 0) {
      known = is_new ? Known{++last_id_, track.origin} : Known{++last_id_, track.centroid, track.age};
    }
    known.last_frame = frame_;
    track.id = known.id;
    // The engine keeps an origin on the scene while the camera moves.
    if (known.age_at_origin > 0) track.origin = known.origin;
    track.age -= known.age_at_origin;
  }
  report_.hidden.clear();
  for (const std::int64_t id : report.hidden) {
    const auto place = known_.find(id);
    if (place == known_.end()) continue;
    place->second.last_frame = frame_;
    if (place->second.id != 0) report_.hidden.push_back(place->second.id);
  }
  std::erase_if(known_, [this](const auto& entry) { return entry.second.last_frame != frame_; });
  std::ranges::sort(report_.tracks, {}, &Track::id);
  return report_;
}

void TrackIds::cut() {
  for (auto& [engine_id, known] : known_) known.id = 0;
}

}  // namespace rpca
