#include <fmt/core.h>

#include <exception>

#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/signals.hpp"
#include "commands/commands.hpp"
#include "commands/common/input.hpp"
#include "commands/common/output.hpp"
#include "commands/plate/sampler.hpp"
#include "io/frames/convert.hpp"
#include "io/read/names.hpp"
#include "rpca/plate.hpp"

namespace rpca::cli {
namespace {

class PlateCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{"plate",
                "Make one picture of the empty scene from a clip or a handful of photos; from a pan, a panorama.",
                {input_argument(input_),
                 text_flag("OUTPUT", "OUTPUT", "A .png or .tif, at the input's bit depth, or a .jpg.", output_)},
                {overwrite_flag(overwrite_)},
                {"rpca plate street.mp4 empty.png", "rpca plate photos/ empty.tif"}};
    append(usage.flags, input_flags(input_));
    append(usage.flags, settings_flags(settings_, {"method", "window", "steady", "sketch-pixels", "threads"}));
    return usage;
  }

  void run() override {
    if (!io::is_image_extension(io::lower_case_extension(output_))) {
      throw UsageError(fmt::format("a plate is a picture, so '{}' must end in .png, .tif or .jpg", output_));
    }
    const std::unique_ptr<io::Reader> input = open_input(input_);
    FileClaims claims{overwrite_};
    claims.protect(input->facts().files);
    const std::unique_ptr<Output> output = open_still_output(output_, claims);

    std::exception_ptr damage;
    try {
      add_frames(*input);
    } catch (const io::DamagedInput&) {
      damage = std::current_exception();
    }
    const bool interrupted = stop_requested() && !input->facts().live;
    if (maker_) {
      const Frame plate = maker_->finish_panorama();
      output->write({info_.resized(plate.format().width, plate.format().height), plate.view()});
      warn_of(maker_->report());
      output->finish(damage || interrupted ? Ending::kPartial : Ending::kComplete);
    }
    if (damage) std::rethrow_exception(damage);
    if (interrupted || !maker_) throw Interrupted(fmt::format("stopped after {} frames", frames_));
  }

 private:
  static void warn_of(const PlateMaker::Report& report) {
    constexpr double kSharePassedOver = 0.05;
    if (report.lost_share > kSharePassedOver) {
      warn(fmt::format("{:.0f}% of the frames could not be aligned, and were left out", 100 * report.lost_share));
    }
    if (report.is_cut)
      warn("the pan is too wide for one flat picture, so its ends are left out; --start and --end choose a part");
  }

  void add_frames(io::Reader& input) {
    PlateSampler sampler{input, settings_.window};
    Progress progress;
    while (const std::optional<io::VideoFrame> frame = sampler.next()) {
      if (!maker_) {
        info_ = frame->info();
        maker_.emplace(frame->format(), settings_);
      }
      maker_->add(convert(*frame, info_).view(), frame->time);  // a camera may change its size
      if (maker_->report().pans) sampler.keep_up();
      progress.show_frames("reading", ++frames_, frame->time / input.facts().duration);
    }
  }

  io::ReadOptions input_;
  Settings settings_;
  std::string output_;
  bool overwrite_ = false;

  io::FrameInfo info_;
  std::optional<PlateMaker> maker_;
  std::int64_t frames_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_plate_command() { return std::make_unique<PlateCommand>(); }

}  // namespace rpca::cli
