#include <fmt/core.h>
#include <unistd.h>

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
#include "commands/common/track_log.hpp"
#include "commands/watch/reporter.hpp"
#include "commands/watch/watch_flags.hpp"

namespace rpca::cli {
namespace {

class WatchCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        "watch",
        "Report motion as it happens, record it, and raise alerts.",
        {input_argument(input_)},
        {events_flag(events_), tracks_flag(tracks_)},
        {"rpca watch rtsp://admin@camera/stream --password-file secret --name yard --record clips",
         "rpca watch /dev/video0 --mqtt mqtt://localhost --show",
         "rpca watch night.mp4 --events night.jsonl --zones 0,0,1,0.1", "rpca watch recorder/ --quick --record clips"}};
    append(usage.flags, flags_.flags(input_));
    append(usage.flags,
           {switch_flag("quick",
                        "For recordings: look at key frames, and decode the rest only around those that show "
                        "something. What comes and goes between two key frames is missed.",
                        input_.key_frames_only),
            switch_flag("show", "Show the original, background, foreground and mask in a window.", show_),
            overwrite_flag(overwrite_)});
    append(usage.flags, input_flags(input_));
    append(usage.flags, settings_flags(settings_));
    // Events come as soon as they can.
    std::erase_if(usage.flags, [](const Flag& flag) { return flag.name == "lookahead"; });
    return usage;
  }

  void run() override {
    open();
    failure_.attempt([this] { watch(); });
    failure_.attempt([this] { reporter_->report(feeder_->end_event()); });
    reporter_->finish();
    const Ending ending = failure_ || interrupted() ? Ending::kPartial : Ending::kComplete;
    failure_.attempt([&] { log_->finish(ending); });
    if (track_log_) failure_.attempt([&] { track_log_->finish(ending); });
    failure_.attempt([this] { feeder_->save_model(); });
    failure_.rethrow();
    if (interrupted()) throw Interrupted(fmt::format("stopped after {} frames", frames_));
  }

 private:
  [[nodiscard]] const io::InputFacts& facts() const { return feeder_->input().facts(); }
  /// A signal is how a camera normally ends. For a file it may also come while the last events wait for their reader.
  [[nodiscard]] bool interrupted() const { return stop_requested() && !facts().live; }

  void open() {
    check_settings(settings_);
    const Announcer::Options announcing = flags_.prepare(input_);
    if (!announcing.folder.empty()) {
      input_.on_packet = [this](const io::Packet& packet) { reporter_->add(packet); };
      input_.sound_packets = !flags_.no_sound;
    }
    input_.on_lost = [this](const std::string& cause) {
      reporter_->report(feeder_->end_event());
      reporter_->lose_camera(cause);
      failure_.rethrow();
    };
    feeder_.emplace(input_, settings_);

    FileClaims claims{overwrite_};
    claims.protect(facts().files);
    claims.protect_settings(settings_);
    const bool only_events = announcing.folder.empty() && announcing.hook.empty() && !announcing.broker;
    log_.emplace(events_, claims, feeder_->input(), only_events && tracks_.empty());
    if (!tracks_.empty()) track_log_.emplace(tracks_, claims, feeder_->input(), settings_);
    if (show_) window_ = open_window(facts().live);
    reporter_.emplace(flags_.recording, announcing, settings_, feeder_->input(), *log_, failure_);
  }

  void watch() {
    // A progress line would get mixed up with events on the same terminal.
    std::optional<Progress> progress;
    if (!facts().live && (events_ != "-" || isatty(STDOUT_FILENO) == 0)) progress.emplace();
    while (const std::optional<io::VideoFrame> frame = feeder_->next()) {
      reporter_->report(feeder_->take_cut_events());
      const Session::Result result = window_ ? split_and_show(*frame) : feeder_->split(*frame, {});
      reporter_->add(*frame, result);
      if (track_log_) track_log_->write(*frame, result);
      frames_ += io::frames_in(*frame);
      if (progress) progress->show_frames("watching", frames_, (frame->time + frame->duration) / facts().duration);
      if (failure_) return;
    }
  }

  Session::Result split_and_show(const io::VideoFrame& frame) {
    io::VideoFrame background = frame.sibling(frame.info());
    io::VideoFrame foreground = frame.sibling(frame.info());
    io::VideoFrame mask = frame.sibling(frame.info().as("GRAY8"));
    Session::Result result = feeder_->split(frame, {background.pixels(), foreground.pixels(), mask.pixels(), {}});
    window_->write(preview_.compose(frame, background, foreground, mask, result));
    return result;
  }

  io::ReadOptions input_;
  Settings settings_;
  WatchFlags flags_;
  std::string events_ = "-";
  std::string tracks_;
  bool show_ = false;
  bool overwrite_ = false;

  FirstFailure failure_;
  std::optional<Feeder> feeder_;
  std::optional<EventLog> log_;
  std::optional<TrackLog> track_log_;
  std::optional<Reporter> reporter_;
  Preview preview_{settings_};
  std::unique_ptr<Output> window_;
  std::int64_t frames_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_watch_command() { return std::make_unique<WatchCommand>(); }

}  // namespace rpca::cli
