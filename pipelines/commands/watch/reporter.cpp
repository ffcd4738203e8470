#include "commands/watch/reporter.hpp"

#include <utility>

namespace rpca::cli {
namespace {

// An object is announced once it has proved to be one, and a new scene once it has lasted.
constexpr double kUsualNotice = 3;  // seconds

}  // namespace

Reporter::Reporter(const Recorder::Options& recording, const Announcer::Options& announcing, const Settings& settings,
                   const io::Reader& input, EventLog& log, FirstFailure& failure)
    : name_{announcing.name},
      folder_{announcing.folder},
      log_{log},
      failure_{failure},
      announcer_{announcing, log, input.facts()} {
  if (!recording.folder.empty()) chronicle_.emplace(recording, kUsualNotice + settings.min_duration, name_, input);
}

void Reporter::add(const io::Packet& packet) {
  failure_.attempt([&] { chronicle_->add(packet); });
}

void Reporter::add(const io::VideoFrame& frame, const Session::Result& result) {
  latest_ = {frame, result.report.tracks};
  if (result.is_best_frame) best_ = frame;
  if (std::exchange(lost_, false)) announce_camera(kCameraBack, {});
  if (chronicle_) failure_.attempt([&] { chronicle_->add(frame); });
  report(result.events);
  failure_.attempt([this] { announcer_.check(); });
}

void Reporter::report(std::span<const MotionEvent> events) {
  for (const MotionEvent& event : events) failure_.attempt([&] { report(event); });
  file_changes();
}

void Reporter::report(const MotionEvent& event) {
  Chronicle::Files files;
  if (chronicle_) failure_.attempt([&] { files = chronicle_->note(event); });

  Record details = fields(event);
  Alert alert{.kind = name(event.kind), .line = {}};
  if (!name_.empty()) details.push_back({"name", name_});
  if (!files.clip.empty()) {
    details.insert(details.end(), {{"recording", files.clip}, {"snapshot", files.snapshot}});
    alert.recording = folder_ / files.clip;
    alert.snapshot = folder_ / files.snapshot;
  }
  if (!files.all_clips.empty()) details.push_back({"recordings", files.all_clips});
  alert.line = log_.describe(alert.kind, event.time, details);

  using enum MotionEvent::Kind;
  std::optional<Still> still;
  if (event.kind == kSceneChange) still = {latest_->frame};
  if (event.kind == kMotionStart || event.kind == kMotionEnd) still = {best_.value_or(latest_->frame), event.objects};
  announcer_.announce(std::move(alert), announcer_.wants_stills() ? std::move(still) : std::nullopt);
}

void Reporter::announce_camera(std::string_view kind, Record details) {
  if (!name_.empty()) details.push_back({"name", name_});
  failure_.attempt(
      [&] { announcer_.announce({kind, log_.describe(kind, latest_ ? latest_->frame.time : 0, details)}); });
}

void Reporter::file_changes() {
  if (!chronicle_) return;
  for (const Catalogue::Change& change : chronicle_->take_changes()) {
    failure_.attempt(
        [&] { announcer_.file(change, change.is_new && change.entry.continued ? latest_ : std::nullopt); });
  }
}

void Reporter::lose_camera(const std::string& cause) {
  lost_ = true;
  announce_camera(kCameraLost, {{"cause", cause}});
  finish_clips();
}

void Reporter::finish_clips() {
  if (chronicle_) failure_.attempt([this] { chronicle_->finish(); });
  file_changes();
}

void Reporter::finish() {
  finish_clips();
  failure_.attempt([this] { announcer_.finish(); });
}

}  // namespace rpca::cli
