#include "commands/common/event_log.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <stdexcept>

#include "cli/flags.hpp"

namespace rpca::cli {
namespace {

constexpr std::string_view kLineStart = R"({"event": )";

std::string boxes(const std::vector<Object>& objects) {
  std::string text;
  for (const Object& box : objects) {
    text += fmt::format(R"({}{{"x": {}, "y": {}, "width": {}, "height": {}, "area": {:.6f}}})",
                        text.empty() ? "" : ", ", box.x, box.y, box.width, box.height, box.area);
  }
  return text;
}

}  // namespace

Flag events_flag(std::string& name) {
  return text_flag("events", "FILE", "Write motion events as JSON lines. Those of a camera are added to the file.",
                   name);
}

EventLog::EventLog(const std::string& name, FileClaims& claims, const io::InputFacts& input)
    : name_{name}, live_{input.live}, origin_{input.origin} {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(name, ignored);
  if (live_ && name != "-" && (is_regular_file(status) || !exists(status))) {
    claims.claim_to_append(name);
    open_to_append();
  } else {
    file_.emplace(name, claims);
  }
}

EventLog::~EventLog() {
  if (appended_ >= 0) close(appended_);
}

void EventLog::open_to_append() {
  std::ifstream earlier{name_};
  std::string start(kLineStart.size(), '\0');
  start.resize(earlier.readsome(start.data(), std::ssize(start)));
  if (!kLineStart.starts_with(start)) {
    throw std::runtime_error(fmt::format("'{}' exists and is no event log, so events are not added to it", name_));
  }
  appended_ = open(name_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (appended_ < 0) fail_to_write(name_);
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
  if (event.kind == MotionEvent::Kind::kMotionEnd) line += fmt::format(R"(, "duration": {:.3f})", event.duration);
  if (event.kind != MotionEvent::Kind::kSceneChange) {
    line += fmt::format(R"(, "area": {:.6f}, "boxes": [{}])", event.area, boxes(event.objects));
  }
  if (!recording.empty()) line += fmt::format(R"(, "recording": "{}")", recording);
  put(line + "}\n");
}

void EventLog::put(std::string_view text) {
  if (file_) return file_->write(text.data(), text.size());
  while (!text.empty()) {
    const ssize_t written = ::write(appended_, text.data(), text.size());
    if (written < 0) fail_to_write(name_);
    text.remove_prefix(written);
  }
  if (fdatasync(appended_) != 0) fail_to_write(name_);
}

void EventLog::finish(Ending ending) {
  if (file_) file_->commit(ending);
}

}  // namespace rpca::cli
