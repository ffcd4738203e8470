#include "commands/watch/chronicle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "commands/common/event_log.hpp"
#include "commands/watch/camera_id.hpp"

namespace rpca::cli {

Chronicle::Chronicle(const Recorder::Options& options, double notice, const std::string& camera,
                     const io::Reader& input)
    : input_{input},
      origin_{input.facts().origin},
      prefix_{camera.empty() ? "" : camera_id(camera) + '-'},
      recorder_{options, notice, [this](double time) { return file_stem(time); }} {}

// Names sort by time and hold no colon, which some file systems refuse.
std::string Chronicle::file_stem(double time) const {
  const double time_of_day = input_.place_of(time - origin_).time_of_day;
  if (std::isnan(time_of_day) || !(input_.facts().live || input_.facts().several)) {
    const auto seconds = static_cast<std::int64_t>(std::max(time, 0.0));
    return fmt::format("{}{:02}h{:02}m{:02}s", prefix_, seconds / 3600, seconds / 60 % 60, seconds % 60);
  }
  std::string stamp = utc_text(time_of_day);
  std::ranges::replace(stamp, ':', '-');
  return prefix_ + stamp.substr(0, stamp.find('.')) + 'Z';
}

void Chronicle::add(io::VideoFrame frame) {
  frame.time += origin_;
  recorder_.add(frame);
}

Chronicle::Files Chronicle::note(const MotionEvent& event) {
  read_news();
  switch (event.kind) {
    case MotionEvent::Kind::kMotionStart:
      return begin_motion(event);
    case MotionEvent::Kind::kSceneChange:
      return note_scene_change(event);
    case MotionEvent::Kind::kAdrift:
      return {};
    case MotionEvent::Kind::kMotionEnd:
      return parts_.empty() ? Files{} : end_motion(event);
    default:
      return parts_.empty() ? Files{} : note_object(event);
  }
}

Entry& Chronicle::add_entry(const Recorder::Started& clip, double time) {
  Entry& entry = entries_[clip.name] = {.clip = clip.name, .snapshot = snapshot_name(clip.name), .time = time};
  entry.lead = std::max(time - clip.time, 0.0);
  const io::Place place = input_.place_of(time - origin_);
  if (!std::isnan(place.time_of_day)) entry.unix_time = place.time_of_day;
  if (!input_.facts().live) entry.input = input_.facts().name;
  if (input_.facts().several) {
    entry.source = place.file;
    entry.offset = place.offset;
  }
  return entry;
}

Chronicle::Files Chronicle::begin_motion(const MotionEvent& event) {
  const double time = origin_ + event.time;
  Entry& entry = add_entry(recorder_.begin(time), time);
  entry.regions.insert(event.regions.begin(), event.regions.end());
  parts_ = {entry.clip};
  changes_.push_back({entry, true});
  return {entry.clip, entry.snapshot};
}

Chronicle::Files Chronicle::end_motion(const MotionEvent& event) {
  recorder_.end(origin_ + event.time);
  Entry& last = entries_.at(parts_.back());
  last.duration = std::max(origin_ + event.time - last.time, 0.0);
  if (parts_.size() == 1) last.regions.insert(event.regions.begin(), event.regions.end());
  changes_.push_back({last});
  // The first part has the event's snapshot, which is now replaced.
  const Entry first = entries_.at(parts_.front());
  if (parts_.size() > 1) changes_.push_back({first});
  std::erase_if(entries_, [](const auto& entry) { return !entry.second.open; });
  return {first.clip, first.snapshot, std::exchange(parts_, {})};
}

Chronicle::Files Chronicle::note_scene_change(const MotionEvent& event) {
  const double time = origin_ + event.time;
  Entry& entry = add_entry(recorder_.keep(time), time);
  entry.scene_change = true;
  changes_.push_back({entry, true});
  return {entry.clip, entry.snapshot};
}

Chronicle::Files Chronicle::note_object(const MotionEvent& event) {
  Entry& entry = entries_.at(parts_.back());
  entry.regions.insert(event.regions.begin(), event.regions.end());
  if (event.kind == MotionEvent::Kind::kObjectStart) ++entry.objects;
  if (event.kind == MotionEvent::Kind::kLineCrossed)
    ++entry.crossings[{event.line, std::string{name(event.direction)}}];
  return {entry.clip, entry.snapshot};
}

void Chronicle::read_news() {
  constexpr std::size_t kMostParts = 1000;
  const Recorder::News news = recorder_.take_news();
  for (const Recorder::Started& clip : news.continuations) {
    Entry& earlier = entries_.at(parts_.back());
    earlier.duration = std::max(clip.time - earlier.time, 0.0);
    Entry& entry = add_entry(clip, clip.time);
    entry.continued = true;
    changes_.push_back({entry, true});
    if (parts_.size() == kMostParts) parts_.erase(parts_.begin() + 1);
    parts_.push_back(entry.clip);
  }
  for (const std::string& clip : news.finished) {
    const auto entry = entries_.find(clip);
    if (entry == entries_.end()) continue;
    entry->second.open = false;
    changes_.push_back({entry->second});
    if (parts_.empty() || (clip != parts_.front() && clip != parts_.back())) entries_.erase(entry);
  }
}

std::vector<Catalogue::Change> Chronicle::take_changes() {
  read_news();
  return std::exchange(changes_, {});
}

}  // namespace rpca::cli
