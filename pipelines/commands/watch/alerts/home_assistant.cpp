#include "commands/watch/alerts/home_assistant.hpp"

#include <fmt/core.h>

#include "commands/common/json.hpp"
#include "commands/watch/alerts/alert.hpp"
#include "commands/watch/camera_id.hpp"

namespace rpca::cli {

Topics::Topics(const std::string& prefix, const std::string& id)
    : device{camera_id(prefix) + '_' + id},
      availability{fmt::format("{}/{}/availability", prefix, id)},
      camera{fmt::format("{}/{}/camera", prefix, id)},
      motion{fmt::format("{}/{}/motion", prefix, id)},
      event{fmt::format("{}/{}/event", prefix, id)},
      snapshot{fmt::format("{}/{}/snapshot", prefix, id)} {}

// After https://www.home-assistant.io/integrations/mqtt/#mqtt-discovery and the pages of the three platforms.
std::vector<std::pair<std::string, std::string>> discovery_messages(const Topics& topics, const std::string& name) {
  const std::string device = json_members({{"identifiers", std::vector{topics.device}},
                                           {"name", name},
                                           {"model", std::string{"rpca watch"}},
                                           {"sw_version", std::string{RPCA_VERSION}}},
                                          0);
  std::vector<std::pair<std::string, std::string>> messages;
  const auto add = [&](const char* platform, const char* entity, std::string title, Record config) {
    config.insert(config.begin(), {{"name", std::move(title)}, {"unique_id", topics.device + '_' + entity}});
    messages.emplace_back(fmt::format("homeassistant/{}/{}/{}/config", platform, topics.device, entity),
                          fmt::format(R"({{{}, "device": {{{}}}}})", json_members(config, 0), device));
  };
  using namespace std::string_literals;
  const Field while_running{"availability_topic", topics.availability};

  // Without frames there is no telling whether something moves.
  add("binary_sensor", "motion", "Motion",
      {{"device_class", "motion"s},
       {"state_topic", topics.motion},
       {"availability", std::vector<Record>{{{"topic", topics.availability}}, {{"topic", topics.camera}}}},
       {"availability_mode", "all"s}});
  add("binary_sensor", "camera", "Camera",
      {{"device_class", "connectivity"s},
       {"entity_category", "diagnostic"s},
       {"state_topic", topics.camera},
       {"payload_on", "online"s},
       {"payload_off", "offline"s},
       while_running});
  add("image", "snapshot", "Snapshot",
      {{"image_topic", topics.snapshot}, {"content_type", "image/jpeg"s}, while_running});

  std::vector<std::string> kinds{std::string{kCameraLost}, std::string{kCameraBack}};
  for (int kind = 0; kind <= static_cast<int>(MotionEvent::Kind::kLineCrossed); ++kind) {
    kinds.emplace_back(rpca::name(static_cast<MotionEvent::Kind>(kind)));
  }
  add("event", "event", "Event",
      {{"state_topic", topics.event},
       {"event_types", kinds},
       {"value_template", "{{ dict(value_json, event_type=value_json.event) | tojson }}"s},
       while_running});
  return messages;
}

}  // namespace rpca::cli
