#include "split/split_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <exception>
#include <limits>
#include <optional>

#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/signals.hpp"
#include "media/writer.hpp"
#include "split/preview.hpp"
#include "split/separator.hpp"
#include "watch/event_log.hpp"

namespace rpca::cli {
namespace {

enum Stream : std::uint8_t { kBackground, kForeground, kMask, kResidual, kPreview, kStreamCount };

struct StreamFlag {
  const char* name;
  const char* help;
};

constexpr std::array<StreamFlag, kStreamCount> kStreamFlags{{
    {"background",
     "Write the scene without what moves in it. For each output the extension picks the format: .mp4, .mov, .webm, "
     ".mkv (lossless), .y4m, or images such as f%05d.png, .tif or .jpg. - is Y4M on standard output."},
    {"foreground", "Write what moves, on black."},
    {"mask", "Write white where something moves, and black elsewhere."},
    {"residual", "Write the input minus the background, with mid-grey as zero."},
    {"preview", "Write the original, background, foreground and mask in one picture."},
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
    usage.flags.push_back(switch_flag("show", "Show that picture in a window.", show_));
    usage.flags.push_back(events_flag(events_));
    usage.flags.push_back(overwrite_flag(overwrite_));
    append(usage.flags, input_flags(input_));
    append(usage.flags, settings_flags(settings_));
    return usage;
  }

  void run() override {
    if (std::ranges::all_of(names_, &std::string::empty) && !show_ && events_.empty() && settings_.save_model.empty()) {
      throw UsageError("nothing to do; give an output such as --background FILE, --mask FILE or --show");
    }
    gst::check_settings(settings_);
    Separator* running = nullptr;
    input_.camera.on_lost = [&] {
      if (running != nullptr) report(running->end_event());
    };
    Separator separator{input_, settings_};
    running = &separator;
    open_outputs(separator.input());

    try {
      split_all(separator);
    } catch (const DamagedInput&) {
      failure_ = std::current_exception();
    } catch (const std::exception&) {
      // What a camera sent cannot be read again, so the outputs that still work are kept.
      if (!separator.input().facts().live) throw;
      failure_ = std::current_exception();
    }
    // A signal is how a live input normally ends.
    const bool interrupted = stop_requested() && !separator.input().facts().live;
    if (frames_ > 0) finish(separator, failure_ || interrupted ? Ending::kPartial : Ending::kComplete);
    if (failure_) std::rethrow_exception(failure_);
    if (interrupted) throw Interrupted(fmt::format("stopped after {} frames", frames_));
  }

 private:
  struct Output {
    Stream stream;
    std::unique_ptr<Writer> writer;
  };

  void open_outputs(const Input& input) {
    FileClaims claims{overwrite_};
    claims.protect(input.facts().files);
    claims.protect_settings(settings_);
    const SoundSource sound = input.sound(0, std::numeric_limits<double>::infinity());
    for (const Stream stream : {kBackground, kForeground, kMask, kResidual, kPreview}) {
      const std::string& name = names_[stream];
      if (name.empty()) continue;
      outputs_.push_back({stream, stream == kMask ? open_mask_writer(name, claims) : open_writer(name, claims, sound)});
    }
    if (!events_.empty()) log_.emplace(events_, claims, input.facts());
    if (show_) outputs_.push_back({kPreview, open_window(input.facts().live)});
  }

  [[nodiscard]] bool wanted(Stream stream) const { return std::ranges::count(outputs_, stream, &Output::stream) > 0; }

  void split_all(Separator& separator) {
    std::optional<Progress> progress{std::in_place};
    std::int64_t previewed = 0;
    separator.on_filling = [&](double share) { progress->show_frames("learning", ++previewed, share); };
    while (const std::optional<Picture> picture = separator.next()) {
      if (frames_++ == 0) progress.emplace();
      split_frame(separator, *picture);
      progress->show_frames("splitting", frames_,
                            (picture->time + picture->duration) / separator.input().facts().duration);
    }
  }

  void split_frame(Separator& separator, const Picture& original) {
    std::array<std::optional<Picture>, kStreamCount> pictures;
    const auto view = [&](Stream stream) {
      if (!wanted(stream) && (stream == kResidual || !wanted(kPreview))) return FrameView{};
      const GstVideoInfo& info = original.info();
      return pictures[stream].emplace(original.sibling(stream == kMask ? mask_info(info) : info)).pixels();
    };
    const auto result = separator.split(original, {view(kBackground), view(kForeground), view(kMask), view(kResidual)});
    if (log_) log_->note_frame(original.time + settings_.lookahead);
    report(separator.take_cut_events());
    report(result.events);
    if (wanted(kPreview)) {
      pictures[kPreview] = compose_preview(original, *pictures[kBackground], *pictures[kForeground], *pictures[kMask]);
    }
    for (const Output& output : outputs_) output.writer->write(*pictures[output.stream]);
  }

  void report(std::span<const MotionEvent> events) {
    if (!log_) return;
    for (const MotionEvent& event : events) log_->write(event);
  }

  // One output that cannot be finished must not cost the others.
  void finish(Separator& separator, Ending ending) {
    const auto attempt = [this](const auto& step) {
      try {
        step();
      } catch (const std::exception& error) {
        if (failure_) warn(error.what());
        if (!failure_) failure_ = std::current_exception();
      }
    };
    for (const Output& output : outputs_) attempt([&] { output.writer->finish(ending); });
    attempt([&] {
      report(separator.end_event());
      if (log_) log_->finish(ending);
    });
    attempt([&] { separator.finish(); });
  }

  InputOptions input_;
  Settings settings_;
  std::array<std::string, kStreamCount> names_;
  std::string events_;
  bool show_ = false;
  bool overwrite_ = false;

  std::vector<Output> outputs_;
  std::optional<EventLog> log_;
  std::int64_t frames_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<Command> make_split_command() { return std::make_unique<SplitCommand>(); }

}  // namespace rpca::cli
