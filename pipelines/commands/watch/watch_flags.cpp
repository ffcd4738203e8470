#include "commands/watch/watch_flags.hpp"

#include <fmt/core.h>

#include <cctype>
#include <charconv>
#include <cmath>

#include "cli/flags.hpp"
#include "commands/common/private_file.hpp"

namespace rpca::cli {
namespace {

// A bare number is refused: whoever meant gigabytes by it would lose every recording.
std::uintmax_t parse_bytes(const std::string& text) {
  double number = 0;
  std::string unit;
  for (const char* at = std::from_chars(text.data(), text.data() + text.size(), number).ptr; *at != '\0'; ++at) {
    if (*at != ' ') unit += static_cast<char>(std::toupper(static_cast<unsigned char>(*at)));
  }
  const std::size_t power = unit.empty() ? std::string::npos : std::string_view{"KMGT"}.find(unit.front());
  const std::string rest = unit.empty() ? "" : unit.substr(1);
  const double bytes = number * std::pow(rest == "IB" ? 1024 : 1000, static_cast<double>(power) + 1);
  const bool has_unit = power != std::string::npos && (rest.empty() || rest == "B" || rest == "IB");
  const bool in_range = bytes >= 1 && bytes < 1e18;
  if (!has_unit || !in_range) {
    throw std::invalid_argument(
        fmt::format("--keep-size takes a size with a unit, such as 500M or 20G, not '{}'", text));
  }
  return static_cast<std::uintmax_t>(bytes);
}

}  // namespace

std::vector<Flag> WatchFlags::flags(io::ReadOptions& input) {
  return {
      text_flag("name", "NAME", "The camera's name, for events, file names, the review page and MQTT.", name),
      text_flag("record", "DIR",
                "Keep a clip and a snapshot of each event in this folder, with an index.html to review them. Cameras "
                "with different names may share it.",
                recording.folder),
      number_flag("before", "Seconds to record before an event.", recording.before, 0.0, 600.0),
      number_flag("after", "Seconds to record after an event.", recording.after, 0.0, 600.0),
      number_flag("clip-length", "Seconds after which an event goes on in a new clip.", recording.clip_length, 1.0,
                  86400.0),
      switch_flag("no-sound", "Record no sound.", no_sound),
      switch_flag("encode", "Encode clips as H.264, which every browser plays, rather than copy the video.",
                  recording.encode),
      text_flag("record-from", "ADDRESS",
                "Record this stream of the camera, such as its main one, while INPUT is the one that is examined.",
                input.record_location),
      number_flag("keep-days", "Delete this camera's clips and snapshots after so many days.", retention.days, 1e-5,
                  36500.0),
      {"keep-size", "SIZE",
       "Delete this camera's oldest clips and snapshots once they take more than this, such as 20G.",
       [this](const std::string& text) { retention.bytes = parse_bytes(text); }},
      text_flag("on-event", "COMMAND",
                "Run this shell command for each event. It gets the event's JSON on standard input, and RPCA_EVENT, "
                "RPCA_NAME, RPCA_SNAPSHOT and RPCA_RECORDING as variables.",
                hook),
      text_flag("mqtt", "URL",
                "Publish events, snapshots and availability at mqtt://user@host or mqtts://, where Home Assistant "
                "discovers them.",
                mqtt),
      text_flag("mqtt-password-file", "FILE",
                "Read the broker's password from this file, rather than from RPCA_MQTT_PASSWORD.", mqtt_password_file),
      text_flag("mqtt-certificate", "FILE", "For mqtts://, trust this PEM certificate in place of the system's.",
                mqtt_certificate)};
}

Announcer::Options WatchFlags::prepare(const io::ReadOptions& input) const {
  if (recording.folder.empty() && retention.limited()) throw UsageError("--keep-days and --keep-size need --record");
  if (!input.record_location.empty() && (recording.folder.empty() || recording.encode)) {
    throw UsageError("--record-from needs --record, and does not go with --encode");
  }
  Announcer::Options options{.name = name, .hook = hook, .retention = retention};
  if (!mqtt.empty()) options.broker = parse_broker(mqtt, mqtt_password_file, mqtt_certificate);
  if (!recording.folder.empty()) {
    make_private_folder(recording.folder);
    options.folder = std::filesystem::absolute(recording.folder);
  }
  return options;
}

}  // namespace rpca::cli
