#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <optional>

#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/signals.hpp"
#include "commands/commands.hpp"
#include "commands/common/event_log.hpp"
#include "commands/common/feeder.hpp"
#include "commands/common/input.hpp"
#include "commands/common/output.hpp"
#include "commands/common/preview.hpp"
#include "commands/watch/recorder.hpp"

namespace rpca::cli {
namespace {

class WatchCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{"watch",
                "Report motion as it happens, and record it.",
                {input_argument(input_)},
                {events_flag(events_),
                 text_flag("record", "DIR", "Keep one video for each event in this folder.", recording_.folder),
                 number_flag("before", "Seconds to record before an event.", recording_.before, 0.0, 600.0),
                 number_flag("after", "Seconds to record after an event.", recording_.after, 0.0, 600.0),
                 switch_flag("show", "Show the original, background, foreground and mask in a window.", show_),
                 overwrite_flag(overwrite_)},
                {"rpca watch rtsp://admin@camera/stream --password-file secret --record clips",
                 "rpca watch /dev/video0 --show", "rpca watch night.mp4 --events night.jsonl --zones 0,0,1,0.1"}};
    append(usage.flags, input_flags(input_));
    append(usage.flags, settings_flags(settings_));
    // Events come as soon as they can.
    std::erase_if(usage.flags, [](const Flag& flag) { return flag.name == "lookahead"; });
    return usage;
  }

  void run() override {
    open();
    attempt([this] { watch(); });
    const bool interrupted = stop_requested() && !facts().live;
    attempt([this] { close_event(); });
    attempt([&] { log_->finish(failure_ || interrupted ? Ending::kPartial : Ending::kComplete); });
    attempt([this] { feeder_->save_model(); });
    if (failure_) std::rethrow_exception(failure_);
    if (interrupted) throw Interrupted(fmt::format("stopped after {} frames", frames_));
  }

 private:
  [[nodiscard]] const io::InputFacts& facts() const { return feeder_->input().facts(); }

  /// Whatever fails, the rest is still brought to an end. The first failure is the one that is reported.
  template <class Step>
  void attempt(Step step) {
    try {
      step();
    } catch (const std::exception&) {
      if (!failure_) failure_ = std::current_exception();
    }
  }

  void open() {
    check_settings(settings_);
    if (!recording_.folder.empty()) {
      recorder_.emplace(recording_, settings_.min_duration);
      input_.on_packet = [this](const io::Packet& packet) { recorder_->add(packet); };
    }
    input_.on_lost = [this](const std::string& /*cause*/) {
      close_event();
      if (failure_) std::rethrow_exception(failure_);
    };
    feeder_.emplace(input_, settings_);

    FileClaims claims{overwrite_};
    claims.protect(facts().files);
    claims.protect_settings(settings_);
    log_.emplace(events_, claims, facts());
    if (show_) window_ = open_window(facts().live);
  }

  void watch() {
    // A progress line would get mixed up with events on the same terminal.
    std::optional<Progress> progress;
    if (!facts().live && events_ != "-") progress.emplace();
    while (std::optional<io::VideoFrame> frame = feeder_->next()) {
      report(feeder_->take_cut_events());
      const std::span<const MotionEvent> events = examine(*frame);
      ++frames_;
      if (progress) progress->show_frames("watching", frames_, (frame->time + frame->duration) / facts().duration);
      log_->note_frame(frame->time);
      report(events);
      if (failure_) return;
      frame->time += facts().origin;
      if (recorder_) recorder_->add(*frame);
    }
  }

  std::span<const MotionEvent> examine(const io::VideoFrame& frame) {
    if (!window_) return feeder_->split(frame, {}).events;
    io::VideoFrame background = frame.sibling(frame.info());
    io::VideoFrame foreground = frame.sibling(frame.info());
    io::VideoFrame mask = frame.sibling(frame.info().as("GRAY8"));
    const auto result = feeder_->split(frame, {background.pixels(), foreground.pixels(), mask.pixels(), {}});
    window_->write(preview_.compose(frame, background, foreground, mask, result));
    return result.events;
  }

  void report(std::span<const MotionEvent> events) {
    for (const MotionEvent& event : events) {
      const double time = facts().origin + event.time;  // the recorder shares the camera's clock
      if (recorder_ && event.kind == MotionEvent::Kind::kMotionStart) {
        recording_name_.clear();
        attempt([&] { recording_name_ = recorder_->begin(time, file_stem(event.time)); });
      }
      if (recorder_ && event.kind == MotionEvent::Kind::kMotionEnd) recorder_->end(time);
      log_->write(event, event.kind == MotionEvent::Kind::kSceneChange ? "" : recording_name_);
    }
  }

  /// Names sort by time and hold no colon, which some file systems refuse.
  [[nodiscard]] std::string file_stem(double time) const {
    const auto seconds = static_cast<std::int64_t>(facts().origin + time);
    if (!facts().live) return fmt::format("{:02}h{:02}m{:02}s", seconds / 3600, seconds / 60 % 60, seconds % 60);
    std::string stem = log_->wall_clock(time);
    std::ranges::replace(stem, ':', '-');
    return stem.substr(0, stem.find('.')) + 'Z';
  }

  void close_event() {
    if (!log_) return;
    attempt([this] { report(feeder_->end_event()); });
    if (recorder_) recorder_->finish();
  }

  io::ReadOptions input_;
  Settings settings_;
  std::string events_ = "-";
  Recorder::Options recording_;
  bool show_ = false;
  bool overwrite_ = false;

  std::optional<Recorder> recorder_;
  std::optional<Feeder> feeder_;
  std::optional<EventLog> log_;
  std::unique_ptr<Output> window_;
  Preview preview_{settings_};
  std::string recording_name_;
  std::int64_t frames_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<Command> make_watch_command() { return std::make_unique<WatchCommand>(); }

}  // namespace rpca::cli
