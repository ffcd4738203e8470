#include "commands/common/event_log.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <stdexcept>

#include "cli/flags.hpp"
#include "commands/common/json.hpp"

namespace rpca::cli {
namespace {

constexpr std::string_view kLineStart = R"({"event": )";

}  // namespace

Flag events_flag(std::string& name) {
  return text_flag("events", "FILE", "Write motion events as JSON lines. Those of a camera are added to the file.",
                   name);
}

EventLog::EventLog(const std::string& name, FileClaims& claims, const io::InputFacts& input)
    : live_{input.live}, origin_{input.origin}, file_{name, claims, live_} {
  std::error_code ignored;
  kept_ = live_ && name != "-" && std::filesystem::is_regular_file(name, ignored);
  if (!kept_) return;
  std::ifstream earlier{name};
  std::string start(kLineStart.size(), '\0');
  start.resize(earlier.readsome(start.data(), std::ssize(start)));
  if (!kLineStart.starts_with(start)) {
    throw std::runtime_error(fmt::format("'{}' exists and is no event log, so events are not added to it", name));
  }
  // A power cut or a full disk may have left half a line.
  if (!start.empty() && earlier.seekg(-1, std::ios::end).get() != '\n') put("\n");
}

void EventLog::note_frame(double time) {
  wall_offset_ = std::chrono::system_clock::now().time_since_epoch() - std::chrono::duration<double>{time};
}

std::string EventLog::wall_clock(double time) const {
  const std::int64_t milliseconds = std::llround(1000 * (wall_offset_.count() + time));
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(milliseconds / 1000), milliseconds % 1000);
}

void EventLog::write(const MotionEvent& event, std::string_view recording) {
  std::string line = fmt::format(R"({}"{}", "time": {:.3f})", kLineStart, name(event.kind), origin_ + event.time);
  if (live_) line += fmt::format(R"(, "wall-clock": "{}")", wall_clock(event.time));
  Record record = fields(event);
  if (!recording.empty()) record.push_back({"recording", std::string{recording}});
  if (!record.empty()) line += ", " + json_members(record, origin_);
  put(line + "}\n");
}

void EventLog::put(std::string_view text) {
  file_.write(text.data(), text.size());
  if (kept_ && fdatasync(file_.descriptor()) != 0) fail_to_write(file_.name());
}

}  // namespace rpca::cli
