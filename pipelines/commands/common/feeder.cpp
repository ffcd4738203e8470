#include "commands/common/feeder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <iterator>
#include <utility>

#include "cli/console.hpp"
#include "cli/signals.hpp"
#include "commands/common/input.hpp"
#include "io/frames/convert.hpp"

namespace rpca::cli {
namespace {

constexpr double kSmallClip = 64 << 20;  // bytes, decoded

// From the header that docs/model-file.md describes. What is wrong with the file is left for the session to say.
std::optional<VideoFormat> format_of_model(const std::filesystem::path& path) {
  struct {
    std::array<char, 12> magic_and_version;
    std::int32_t width, height, full_range, samples;
    std::array<char, 16> pixel;
  } header{};
  std::error_code ignored;
  // The last byte stays 0, and ends the name.
  if (is_regular_file(path, ignored)) std::ifstream{path}.read(reinterpret_cast<char*>(&header), sizeof header - 1);
  const auto pixel = std::ranges::find(pixel_formats(), std::string_view{header.pixel.data()}, &PixelFormat::name);
  if (pixel == pixel_formats().end()) return std::nullopt;
  return VideoFormat{&*pixel, header.width, header.height, header.full_range != 0};
}

// Decoders give the same video in different formats: JPEG as RGB or as YUV, and YUV with or without its range. A model
// that another release or the element saved must still fit, as long as that costs neither colour nor depth.
io::VideoFrame in_format_of(const std::optional<VideoFormat>& model, const io::VideoFrame& frame) {
  const auto kind = [](const VideoFormat& format) {
    return std::array{format.width, format.height, format.pixel->component_count(), format.pixel->element_bytes()};
  };
  if (!model || kind(*model) != kind(frame.format())) return frame;
  io::FrameInfo info = frame.info().as(model->pixel->name);
  if (!frame.info().is(ColourModel::kYuv)) info.format = *model;
  io::VideoFrame result = convert(frame, info);
  // A decoder that misses the range gives the same values, so they are not scaled.
  result.set_full_range(model->full_range);
  return result;
}

}  // namespace

Feeder::Feeder(std::unique_ptr<io::Reader> input, Opener reopen, const Settings& settings)
    : input_{std::move(input)},
      reopen_{std::move(reopen)},
      model_format_{format_of_model(settings.load_model)},
      session_{settings, {.read_picture = [this](const std::string& path, const VideoFormat& format) {
                 io::FrameInfo wanted = info_;  // for its matrix
                 wanted.format = format;
                 return Frame{format, read_picture(path, wanted).view()};
               }}} {}

Feeder::Feeder(const io::ReadOptions& options, const Settings& settings)
    : Feeder{open_input(options), [options] { return reopen_input(options); }, settings} {}

std::optional<io::VideoFrame> Feeder::next() {
  if (stop_requested()) return std::nullopt;
  if (held_.empty() && !hold_next()) {
    if (damage_) std::rethrow_exception(std::exchange(damage_, nullptr));
    return std::nullopt;
  }
  if (!session_.fits(held_.front().format())) begin(held_.front());

  while (session_.wants_preview()) {
    const std::optional<io::VideoFrame> later = later_frame();
    if (!later) break;
    preview(*later);
  }
  learning_ = false;
  if (session_.settings().lookahead == 0) scout_.reset();

  if (stop_requested()) return std::nullopt;
  io::VideoFrame frame = std::move(held_.front());
  held_.pop_front();
  if (previewed_ > 0) --previewed_;
  return frame;
}

Session::Result Feeder::split(const io::VideoFrame& frame, const Outputs& outputs) {
  Session::Result result = session_.split(frame.view(), frame.time, outputs);
  if (!result.warning.empty()) warn(result.warning);
  return result;
}

std::vector<MotionEvent> Feeder::take_cut_events() { return std::exchange(cut_events_, {}); }

void Feeder::begin(const io::VideoFrame& first) {
  const io::InputFacts& facts = input_->facts();
  const double bytes = facts.duration / first.duration * static_cast<double>(first.format().frame_bytes());
  scouting_ = facts.repeatable && !(bytes <= kSmallClip);
  info_ = first.info();
  const Feed feed{.format = first.format(),
                  .pacing = facts.live ? Pacing::kLive : Pacing::kFile,
                  .interval = first.duration,
                  .learns_first = !facts.live,
                  .holds_frames = !scouting_};
  std::ranges::copy(session_.begin(feed), std::back_inserter(cut_events_));
  if (scouting_ && session_.wants_preview()) scout_ = reopen_();
}

bool Feeder::hold_next() {
  if (input_ended_) return false;
  std::optional<io::VideoFrame> frame;
  try {
    frame = input_->next();
  } catch (const io::DamagedInput&) {
    damage_ = std::current_exception();
  }
  input_ended_ = !frame;
  if (frame) held_.push_back(in_format_of(model_format_, *frame));
  return !input_ended_;
}

std::optional<io::VideoFrame> Feeder::later_frame() {
  if (!scouting_) {
    const bool has_one = previewed_ < held_.size() || hold_next();
    return has_one && session_.fits(held_[previewed_].format()) ? std::optional{held_[previewed_++]} : std::nullopt;
  }
  try {
    const std::optional<io::VideoFrame> frame = scout_ ? scout_->next() : std::nullopt;
    return frame ? std::optional{in_format_of(model_format_, *frame)} : std::nullopt;
  } catch (const io::DamagedInput&) {
    return std::nullopt;  // the first reader reports it when it gets there
  }
}

void Feeder::preview(const io::VideoFrame& frame) {
  try {
    session_.preview(frame.view(), frame.time);
  } catch (const std::invalid_argument& refusal) {
    throw UsageError(refusal.what());
  }
  if (learning_ && on_learning)
    on_learning(std::fmax(session_.learning_progress(), frame.time / input_->facts().duration));
}

}  // namespace rpca::cli
