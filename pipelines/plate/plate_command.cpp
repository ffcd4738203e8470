#include "plate/plate_command.hpp"

#include <fmt/core.h>

#include <exception>

#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/signals.hpp"
#include "images/image_writer.hpp"
#include "media/convert.hpp"
#include "plate/sampler.hpp"
#include "rpca/plate.hpp"

namespace rpca::cli {
namespace {

class PlateCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{"plate",
                "Make one picture of the empty scene from a clip or a handful of photos.",
                {input_argument(input_),
                 text_flag("OUTPUT", "OUTPUT", "A .png or .tif, at the input's bit depth, or a .jpg.", output_)},
                {overwrite_flag(overwrite_)},
                {"rpca plate street.mp4 empty.png", "rpca plate photos/ empty.tif"}};
    append(usage.flags, input_flags(input_));
    append(usage.flags, settings_flags(settings_, {"method", "window", "sketch-pixels", "threads"}));
    return usage;
  }

  void run() override {
    if (!is_writable_image(output_)) {
      throw UsageError(fmt::format("a plate is a picture, so '{}' must end in .png, .tif or .jpg", output_));
    }
    const std::unique_ptr<Input> input = open_input(input_);
    FileClaims claims{overwrite_};
    claims.protect(input->facts().files);
    const std::unique_ptr<Writer> writer = open_still_writer(output_, claims);

    std::exception_ptr damage;
    try {
      add_frames(*input);
    } catch (const DamagedInput&) {
      damage = std::current_exception();
    }
    const bool interrupted = stop_requested() && !input->facts().live;
    if (maker_) {
      const Frame frame = maker_->finish();
      Picture plate{info_};
      copy_frame(frame.format(), frame.view(), plate.pixels());
      writer->write(plate);
      writer->finish(damage || interrupted ? Ending::kPartial : Ending::kComplete);
    }
    if (damage) std::rethrow_exception(damage);
    if (interrupted || !maker_) throw Interrupted(fmt::format("stopped after {} frames", frames_));
  }

 private:
  void add_frames(Input& input) {
    PlateSampler sampler{input, settings_.window};
    Progress progress;
    while (const std::optional<Picture> picture = sampler.next()) {
      if (!maker_) {
        info_ = picture->info();
        maker_.emplace(picture->format(), settings_);
      }
      maker_->add(convert(*picture, info_).view(), picture->time);  // a camera may change its size
      progress.show_frames("reading", ++frames_, picture->time / input.facts().duration);
    }
  }

  InputOptions input_;
  Settings settings_;
  std::string output_;
  bool overwrite_ = false;

  GstVideoInfo info_{};
  std::optional<PlateMaker> maker_;
  std::int64_t frames_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_plate_command() { return std::make_unique<PlateCommand>(); }

}  // namespace rpca::cli
