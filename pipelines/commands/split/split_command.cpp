#include <fmt/core.h>

#include <algorithm>
#include <array>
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
#include "commands/common/track_log.hpp"
#include "io/frames/values.hpp"
#include "rpca/matte.hpp"

namespace rpca::cli {
namespace {

enum Stream : std::uint8_t { kBackground, kForeground, kMask, kResidual, kPreview, kStreamCount };

struct StreamFlag {
  const char* name;
  const char* help;
  io::Content content = io::Content::kScene;
};

constexpr std::array<StreamFlag, kStreamCount> kStreamFlags{{
    {"background",
     "Write the scene without what moves in it. For each output the extension picks the format: .mp4, .mov, .webm, "
     ".mkv (lossless), .y4m, a .tif stack, or images such as f%05d.png, .tif or .jpg. - is Y4M on standard output.",
     io::Content::kBackground},
    {"foreground", "Write what moves, on black.", io::Content::kForeground},
    {"mask", "Write white where something moves, and black elsewhere.", io::Content::kMask},
    {"residual",
     "Write the input minus the background, with mid-grey as zero. A .tif stack holds floats with their signs, so it "
     "never clips.",
     io::Content::kDifference},
    {"preview",
     "Write the original, background, foreground and mask in one picture, with tracks, zones, regions and lines drawn "
     "on it."},
}};

class SplitCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{"split",
                "Split a video into background, foreground and mask.",
                {input_argument(input_)},
                {},
                {"rpca split street.mp4 --background bg.mp4 --foreground fg.mp4 --mask mask.mkv",
                 "rpca split frames/ --frame-rate 10 --mask masks/%06d.png", "rpca split /dev/video0 --show"}};
    for (int stream = 0; stream < kStreamCount; ++stream) {
      usage.flags.push_back(text_flag(kStreamFlags[stream].name, "FILE", kStreamFlags[stream].help, names_[stream]));
    }
    usage.flags.push_back(switch_flag("alpha",
                                      "Make the foreground transparent outside the objects, with a soft edge. For "
                                      ".png, .tif, .mov (ProRes 4444), .webm and .mkv.",
                                      alpha_));
    usage.flags.push_back(switch_flag("show", "Show that picture in a window.", show_));
    usage.flags.push_back(events_flag(events_));
    usage.flags.push_back(tracks_flag(tracks_));
    usage.flags.push_back(overwrite_flag(overwrite_));
    append(usage.flags, input_flags(input_));
    append(usage.flags, settings_flags(settings_));
    return usage;
  }

  void run() override {
    if (std::ranges::all_of(names_, &std::string::empty) && !show_ && events_.empty() && tracks_.empty() &&
        settings_.save_model.empty()) {
      throw UsageError("nothing to do; give an output such as --background FILE, --mask FILE or --show");
    }
    if (alpha_ && names_[kForeground].empty()) throw UsageError("--alpha needs --foreground FILE");
    check_settings(settings_);
    Feeder* running = nullptr;
    input_.sound = std::ranges::any_of(std::array{kBackground, kForeground, kResidual, kPreview},
                                       [this](Stream stream) { return !names_[stream].empty(); });
    input_.on_lost = [&](const std::string& /*cause*/) {
      if (running != nullptr) report(running->end_event());
    };
    Feeder feeder{input_, settings_};
    running = &feeder;
    open_outputs(feeder.input());

    try {
      split_all(feeder);
    } catch (const io::DamagedInput&) {
      failure_ = std::current_exception();
    } catch (const std::exception&) {
      // What a camera sent cannot be read again, so the outputs that still work are kept.
      if (!feeder.input().facts().live) throw;
      failure_ = std::current_exception();
    }
    // A signal is how a live input normally ends.
    const bool interrupted = stop_requested() && !feeder.input().facts().live;
    if (frames_ > 0) finish(feeder, failure_ || interrupted ? Ending::kPartial : Ending::kComplete);
    if (failure_) std::rethrow_exception(failure_);
    if (interrupted) throw Interrupted(fmt::format("stopped after {} frames", frames_));
  }

 private:
  struct Target {
    Stream stream;
    std::unique_ptr<Output> output;
  };

  void open_outputs(const io::Reader& input) {
    FileClaims claims{overwrite_};
    claims.protect(input.facts().files);
    claims.protect_settings(settings_);
    for (const Stream stream : {kBackground, kForeground, kMask, kResidual, kPreview}) {
      const std::string& name = names_[stream];
      if (name.empty()) continue;
      const auto sound = stream == kMask ? nullptr : input.facts().sound;
      const io::Content content = stream == kForeground && alpha_ ? io::Content::kCutOut : kStreamFlags[stream].content;
      outputs_.push_back(
          {stream, open_output(name, claims, content, sound, input.facts().live, input.facts().duration)});
    }
    if (!events_.empty()) log_.emplace(events_, claims, input);
    if (!tracks_.empty()) track_log_.emplace(tracks_, claims, input, settings_);
    if (show_) outputs_.push_back({kPreview, open_window(input.facts().live)});
  }

  [[nodiscard]] bool wanted(Stream stream) const { return std::ranges::count(outputs_, stream, &Target::stream) > 0; }

  void split_all(Feeder& feeder) {
    std::optional<Progress> progress{std::in_place};
    std::int64_t previewed = 0;
    feeder.on_learning = [&](double share) { progress->show_frames("learning", ++previewed, share); };
    while (const std::optional<io::VideoFrame> frame = feeder.next()) {
      if (frames_++ == 0) progress.emplace();
      pass_sound(feeder);
      split_frame(feeder, *frame);
      progress->show_frames("splitting", frames_, (frame->time + frame->duration) / feeder.input().facts().duration);
    }
  }

  void split_frame(Feeder& feeder, const io::VideoFrame& original) {
    std::array<std::optional<io::VideoFrame>, kStreamCount> frames;
    const bool has_scale = original.info().scale.has_value();
    const bool has_exact_residual = wanted(kResidual) && (has_scale || is_tiff_stack(names_[kResidual]));
    const auto view = [&](Stream stream) {
      const bool is_needed = (stream == kBackground && has_exact_residual) || (stream == kMask && alpha_);
      if (!wanted(stream) && !is_needed && (stream == kResidual || !wanted(kPreview))) return FrameView{};
      const io::FrameInfo& info = original.info();
      return frames[stream].emplace(original.sibling(stream == kMask ? info.as("GRAY8") : info)).pixels();
    };
    const auto result = feeder.split(original, {view(kBackground), view(kForeground), view(kMask), view(kResidual)});
    report(feeder.take_cut_events());
    report(result.events);
    if (track_log_) track_log_->write(original, result);
    if (has_exact_residual) io::set_exact_residual(*frames[kResidual], original, *frames[kBackground]);
    if (has_scale && wanted(kForeground)) io::set_exact_foreground(*frames[kForeground], original);
    if (wanted(kPreview)) {
      frames[kPreview] = preview_.compose(original, *frames[kBackground], *frames[kForeground], *frames[kMask], result);
    }
    if (alpha_) {
      const auto alpha = std::make_shared<io::VideoFrame>(frames[kMask]->info());
      soften_mask(original.format(), frames[kMask]->view(), alpha->pixels());
      frames[kForeground]->alpha = alpha;
    }
    for (const Target& target : outputs_) target.output->write(*frames[target.stream]);
  }

  void pass_sound(Feeder& feeder) {
    for (const io::Sound& sound : feeder.input().take_sound()) {
      for (const Target& target : outputs_) target.output->add_sound(sound);
    }
  }

  void report(std::span<const MotionEvent> events) {
    if (!log_) return;
    for (const MotionEvent& event : events) log_->write(event);
  }

  // One output that cannot be finished must not cost the others.
  void finish(Feeder& feeder, Ending ending) {
    const auto attempt = [this](const auto& step) {
      try {
        step();
      } catch (const std::exception& error) {
        if (failure_) warn(error.what());
        if (!failure_) failure_ = std::current_exception();
      }
    };
    attempt([&] { pass_sound(feeder); });
    for (const Target& target : outputs_) attempt([&] { target.output->finish(ending); });
    attempt([&] {
      report(feeder.end_event());
      if (log_) log_->finish(ending);
    });
    if (track_log_) attempt([&] { track_log_->finish(ending); });
    attempt([&] { feeder.save_model(); });
  }

  io::ReadOptions input_;
  Settings settings_;
  std::array<std::string, kStreamCount> names_;
  std::string events_;
  std::string tracks_;
  bool alpha_ = false;
  bool show_ = false;
  bool overwrite_ = false;

  std::vector<Target> outputs_;
  std::optional<EventLog> log_;
  std::optional<TrackLog> track_log_;
  Preview preview_{settings_};
  std::int64_t frames_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<Command> make_split_command() { return std::make_unique<SplitCommand>(); }

}  // namespace rpca::cli
