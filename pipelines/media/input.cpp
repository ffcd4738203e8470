#include "media/input.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <system_error>
#include <utility>

#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/signals.hpp"
#include "images/image_input.hpp"
#include "images/names.hpp"
#include "media/convert.hpp"
#include "media/video_input.hpp"
#include "media/y4m.hpp"

namespace rpca::cli {
namespace {

namespace fs = std::filesystem;

// A frame this close to --start or --end counts as on it, so that two ranges that meet share no frame and lose none.
constexpr double kSlack = 1e-5;

[[noreturn]] void fail_to_read(std::string_view name, std::string_view why) {
  throw std::runtime_error(fmt::format("cannot read '{}': {}", name, why));
}

std::unique_ptr<Input> open_source(const InputOptions& options) {
  const std::string& location = options.location;
  if (auto camera = open_camera(options)) return camera;
  if (location == "-") return open_y4m(options);
  std::error_code missing;
  const fs::file_status status = fs::status(location, missing);
  if (missing && location.find("://") != std::string::npos) return open_video(options);

  if (auto images = list_images(location)) {
    if (images->empty()) fail_to_read(location, missing ? "no image has such a name" : "the folder holds no images");
    return open_images(std::move(*images), options);
  }
  if (access(location.c_str(), R_OK) != 0) fail_to_read(location, std::generic_category().message(errno));
  if (!fs::is_regular_file(status) || is_y4m_file(location)) return open_y4m(options);
  if (fs::file_size(location) == 0) fail_to_read(location, "the file is empty");
  return is_image_name(location) ? open_images({location}, options) : open_video(options);
}

std::string describe(const VideoFormat& format) {
  return fmt::format("{}x{} {}", format.width, format.height, format.pixel->name);
}

// What all sources have in common: the range, one format throughout, and saying how far a damaged one got.
class Excerpt final : public Input {
 public:
  Excerpt(std::unique_ptr<Input> source, const InputOptions& options) : source_{std::move(source)}, options_{options} {
    try {
      find_first();
    } catch (const DamagedInput& error) {
      fail_to_read(source_->facts().name, error.what());
    }
    facts_ = source_->facts();
    facts_.origin = first_->time;
    facts_.duration = std::min(facts_.duration, options.end) - facts_.origin;
    info_ = first_->info();
  }

  std::optional<Picture> next() override {
    try {
      return next_in_range();
    } catch (const DamagedInput& error) {
      throw DamagedInput(fmt::format("'{}' is not whole: {}; got {} frame{}, up to {:.2f} s", facts_.name, error.what(),
                                     frames_, frames_ == 1 ? "" : "s", reached_));
    }
  }

  void skip_to(double time) override {
    if (!ended_) source_->skip_to(std::min(time + facts_.origin, options_.end));
  }

  [[nodiscard]] SoundSource sound(double start, double end) const override {
    return source_->sound(start + facts_.origin, std::min(end + facts_.origin, options_.end));
  }

  [[nodiscard]] const InputFacts& facts() const override { return facts_; }

 private:
  void find_first() {
    first_ = source_->next();
    // A second early, because the first frames after a seek may have their times clipped or shuffled.
    if (first_ && options_.start > 1) source_->skip_to(options_.start - 1);
    for (; first_ && first_->time < options_.start - kSlack; first_ = source_->next()) {
      reached_ = first_->time + first_->duration;
    }
    if (stop_requested()) throw Interrupted("stopped before the first frame");
    if (first_ && first_->time < options_.end - kSlack) return;
    if (first_) throw DamagedInput("it has no frame between --start and --end");
    throw DamagedInput(reached_ > 0 ? fmt::format("it ends at {:.2f} s, before --start", reached_)
                                    : "it has no frames");
  }

  std::optional<Picture> next_in_range() {
    if (ended_) return std::nullopt;
    std::optional<Picture> picture = first_ ? std::exchange(first_, std::nullopt) : source_->next();
    if (!picture) return std::nullopt;
    if (picture->time >= options_.end - kSlack) {
      ended_ = true;
      if (const std::string damage = source_->damage(); !damage.empty()) throw DamagedInput(damage);
      return std::nullopt;
    }
    ++frames_;
    reached_ = picture->time + picture->duration;
    if (!facts_.live) picture = conform(*picture);
    // In whole microseconds, so that the same video gives the same times whatever it came in.
    picture->time = std::round((picture->time - facts_.origin) * 1e6) / 1e6;
    return picture;
  }

  Picture conform(const Picture& picture) {
    Picture result = convert(picture, info_);
    const bool changed = describe(result.format()) != describe(picture.format());
    if (changed && !options_.quiet && !std::exchange(warned_, true)) {
      warn(fmt::format("'{}' changes to {} at {:.2f} s; all frames are converted to {}", facts_.name,
                       describe(picture.format()), picture.time, describe(result.format())));
    }
    return result;
  }

  std::unique_ptr<Input> source_;
  InputOptions options_;
  InputFacts facts_;
  GstVideoInfo info_{};
  std::optional<Picture> first_;
  std::int64_t frames_ = 0;
  double reached_ = 0;
  bool ended_ = false;
  bool warned_ = false;
};

}  // namespace

Flag input_argument(InputOptions& options) {
  return text_flag("INPUT", "INPUT",
                   "A video file, a folder of images, a pattern such as f%04d.png or '*.jpg', a URI, a camera device, "
                   "or - for Y4M on standard input.",
                   options.location);
}

std::vector<Flag> input_flags(InputOptions& options) {
  std::vector<Flag> flags{time_flag("start", "Begin at this time: seconds, MM:SS or HH:MM:SS.", options.start),
                          time_flag("end", "Stop before this time.", options.end),
                          number_flag("frame-rate", "Frames a second of images, and of video that states no rate.",
                                      options.frame_rate, 1e-5, 1e6)};
  append(flags, camera_flags(options.camera));
  return flags;
}

std::unique_ptr<Input> open_input(const InputOptions& options) {
  if (options.end <= options.start) throw UsageError("--end must be later than --start");
  // A file is checked and protected as one, however it is named.
  InputOptions plain = options;
  if (const gst::TextPtr path{g_filename_from_uri(options.location.c_str(), nullptr, nullptr)})
    plain.location = path.get();
  return std::make_unique<Excerpt>(open_source(plain), plain);
}

}  // namespace rpca::cli
