#include "rpca/fields.hpp"

#include <array>

namespace rpca {
namespace {

Field::Real as_share(double value) { return {value, 6}; }
Field::Real as_pixels(double value) { return {value, 2}; }

Record fields(const PathPoint& point) {
  return {{"time", Field::Moment{point.time}}, {"x", as_pixels(point.place.x)}, {"y", as_pixels(point.place.y)}};
}

template <class Item>
std::vector<Record> records(const std::vector<Item>& items) {
  std::vector<Record> result;
  result.reserve(items.size());
  for (const Item& item : items) result.push_back(fields(item));
  return result;
}

}  // namespace

std::string_view name(MotionEvent::Kind kind) {
  constexpr auto kNames = std::to_array<std::string_view>({"motion-start", "motion-end", "scene-change", "object-start",
                                                           "object-stopped", "object-end", "line-crossed", "adrift"});
  return kNames.at(static_cast<std::size_t>(kind));
}

Record fields(const MotionEvent& event) {
  using enum MotionEvent::Kind;
  if (event.kind == kSceneChange || event.kind == kAdrift) return {};
  const bool of_motion = event.kind == kMotionStart || event.kind == kMotionEnd;
  const bool is_end = event.kind == kMotionEnd || event.kind == kObjectEnd;

  Record record;
  if (!of_motion && !event.objects.empty()) record.emplace_back("id", event.objects.front().id);
  if (event.kind == kLineCrossed) {
    record.emplace_back("line", event.line);
    record.emplace_back("direction", std::string{name(event.direction)});
  }
  if (is_end) record.emplace_back("duration", Field::Duration{event.duration});
  record.emplace_back("area", as_share(event.area));
  record.emplace_back("boxes", records(event.objects));
  if (of_motion) record.emplace_back("ids", event.ids);
  if (of_motion || is_end) record.emplace_back("best-time", Field::Moment{event.best_time});
  record.emplace_back("regions", event.regions);
  if (event.kind == kObjectEnd) record.emplace_back("path", records(event.path));
  return record;
}

Record fields(const Track& track) {
  return {{"id", track.id},
          {"x", track.x},
          {"y", track.y},
          {"width", track.width},
          {"height", track.height},
          {"area", as_share(track.area)},
          {"centroid-x", as_pixels(track.centroid.x)},
          {"centroid-y", as_pixels(track.centroid.y)},
          {"velocity-x", as_pixels(track.velocity.x)},
          {"velocity-y", as_pixels(track.velocity.y)},
          {"age", Field::Duration{track.age}}};
}

}  // namespace rpca
