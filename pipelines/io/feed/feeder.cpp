#include "io/feed/feeder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <iterator>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "io/frames/convert.hpp"
#include "io/frames/tone_map.hpp"
#include "io/frames/values.hpp"

namespace rpca::io {
namespace {

constexpr double kSmallClip = 64 << 20;  // bytes, decoded
// For enough key frames, the first learning may look this many times further than `history`.
constexpr double kFurthestLearning = 2.5;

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
VideoFrame in_format_of(const std::optional<VideoFormat>& model, const VideoFrame& frame) {
  const auto kind = [](const VideoFormat& format) {
    return std::array{format.width, format.height, format.pixel->component_count(), format.pixel->element_bytes()};
  };
  if (!model || kind(*model) != kind(frame.format())) return frame;
  FrameInfo info = frame.info().as(model->pixel->name);
  if (!frame.info().is(ColourModel::kYuv)) info.format = *model;
  VideoFrame result = convert(frame, info);
  // A decoder that misses the range gives the same values, so they are not scaled.
  result.set_full_range(model->full_range);
  return result;
}

double share_that_differs(const VideoFrame& a, const VideoFrame& b) {
  constexpr int kSamplesAcross = 128;
  constexpr int kLevels = 20;
  const auto sampled = [&](const VideoFrame& frame) {
    cv::Mat samples;
    cv::resize(plane_of(frame.av()), samples, {kSamplesAcross, kSamplesAcross}, 0, 0, cv::INTER_NEAREST);
    return samples.reshape(1);
  };
  cv::Mat difference;
  cv::absdiff(sampled(a), sampled(b), difference);
  return cv::mean(difference > (kLevels << (a.format().pixel->bits - 8)))[0] / UINT8_MAX;
}

// A first learning of so many `seconds` needs every frame only to see through a crowd, or for want of key frames.
Skimmer::Judge key_frames_teach_enough(double seconds) {
  // Shares of those seconds, and of the frame.
  constexpr double kLongestGap = 0.21;
  constexpr double kMostChange = 0.2;
  return [seconds](const VideoFrame& head, const VideoFrame& next) {
    return head.duration <= kLongestGap * seconds && share_that_differs(head, next) <= kMostChange;
  };
}

std::unique_ptr<Reader> unless_stopped(std::unique_ptr<Reader> reader) {
  if (!reader) throw Stopped{};
  return reader;
}

}  // namespace

VideoFrame read_picture(const ReadOptions& options, const FrameInfo& info) {
  const std::optional<VideoFrame> frame = unless_stopped(open_reader(options))->next();
  if (!frame) throw Stopped{};
  // A plate of HDR video was made fit to look at.
  if (is_hdr(info) && !is_hdr(frame->info())) return convert(tone_unmapped(*frame, info), info);
  // A picture of floats has a scale of its own.
  if (!frame->info().scale || !info.scale || info.format.pixel != frame->format().pixel) return convert(*frame, info);
  return convert(from_values(values_of(*frame), *info.scale), info);
}

Feeder::Feeder(ReadOptions options, const Settings& settings, Opener open)
    : options_{std::move(options)},
      open_{std::move(open)},
      model_format_{format_of_model(settings.load_model)},
      session_{settings, {.read_picture = [this](const std::string& path, const VideoFormat& format) {
                 FrameInfo wanted = info_;  // for its matrix
                 wanted.format = format;
                 const ReadOptions picture{.location = path, .stop = options_.stop, .warn = options_.warn};
                 return Frame{format, read_picture(picture, wanted).view()};
               }}} {
  options_.threads = settings.threads;
  options_.prefer_videos = true;
  ReadOptions own = options_;
  own.reads_through = !own.key_frames_only;
  if (own.on_packet) own.on_packet = [this](Packet packet) { take_packet(std::move(packet)); };
  input_ = unless_stopped(open_(own));
  frames_.emplace(*input_, options_, [this](const VideoFrame& /*head*/, const VideoFrame& next) {
    return lookout_.is_quiet_until(in_format_of(model_format_, next));
  });
}

void Feeder::take_packet(Packet packet) {
  // All that comes before --start is read while the input is opened.
  if (!input_ && packet.is_key() && !packet.is_sound()) {
    std::erase_if(packets_, [&](const Packet& early) { return !early.is_sound() || early.time < packet.time; });
  }
  packets_.push_back(std::move(packet));
  // A second stream goes on while there are no frames.
  if (input_ && input_->facts().live && held_.empty()) pass_on(std::exchange(packets_, {}));
}

void Feeder::pass_on(std::vector<Packet> packets) const {
  for (Packet& packet : packets) options_.on_packet(std::move(packet));
}

// A file's sound is read as far ahead of the frames as the decoder runs, and the packets of whole stretches further.
std::vector<Packet> Feeder::take_packets_up_to(double time) {
  if (input_->facts().live) return std::exchange(packets_, {});
  const auto later = std::ranges::stable_partition(packets_, [&](const Packet& packet) {
    const bool may_be_early = options_.key_frames_only || packet.is_sound();
    return !may_be_early || packet.decode_time <= input_->facts().origin + time + kRangeSlack;
  });
  std::vector<Packet> due{std::make_move_iterator(packets_.begin()), std::make_move_iterator(later.begin())};
  packets_.erase(packets_.begin(), later.begin());
  return due;
}

std::optional<VideoFrame> Feeder::next() {
  if (options_.stop()) return std::nullopt;
  if (held_.empty() && !hold_next()) {
    pass_on(take_packets_up_to(options_.end - input_->facts().origin));
    if (damage_) std::rethrow_exception(std::exchange(damage_, nullptr));
    return std::nullopt;
  }
  if (!session_.fits(held_.front().frame.format())) begin(held_.front().frame);

  while (session_.wants_preview()) {
    const std::optional<VideoFrame> later = later_frame();
    if (!later) break;
    preview(*later);
  }
  learning_ = false;
  if (session_.settings().lookahead == 0) {
    scouted_frames_.reset();
    scout_.reset();
  }

  if (options_.stop()) return std::nullopt;
  auto [frame, packets] = std::move(held_.front());
  held_.pop_front();
  if (previewed_ > 0) --previewed_;
  pass_on(std::move(packets));
  return std::move(frame);
}

Session::Result Feeder::split(const VideoFrame& frame, const Outputs& outputs) {
  session_.set_damaged(frame.damaged);
  session_.defer_updates(frame.stretch != nullptr);
  Session::Result result = session_.split(frame.view(), frame.time, outputs);
  if (!result.warning.empty()) options_.warn(result.warning);
  return result;
}

std::vector<MotionEvent> Feeder::take_cut_events() { return std::exchange(cut_events_, {}); }

void Feeder::begin(const VideoFrame& first) {
  const InputFacts& facts = input_->facts();
  const double bytes = facts.duration / first.duration * static_cast<double>(first.format().frame_bytes());
  scouting_ = facts.repeatable && !(bytes <= kSmallClip);
  info_ = first.info();
  const Feed feed{.format = first.format(),
                  .pacing = facts.live ? Pacing::kLive : Pacing::kFile,
                  .interval = first.duration,
                  .learns_first = !facts.live,
                  .holds_frames = !scouting_};
  std::ranges::copy(session_.begin(feed), std::back_inserter(cut_events_));
  if (scouting_ && session_.wants_preview()) open_scout();
}

void Feeder::open_scout() {
  const InputFacts& facts = input_->facts();
  ReadOptions frames_only = options_;
  frames_only.key_frames_only = session_.settings().lookahead == 0;
  frames_only.sound = false;
  frames_only.warn = ReadOptions{}.warn;
  frames_only.on_packet = nullptr;
  if (facts.several) {
    // The folder may hold this run's outputs by now.
    const std::vector<std::filesystem::path>& files = facts.videos.empty() ? facts.files : facts.videos;
    frames_only.location = files.front();
    frames_only.more_locations.assign(files.begin() + 1, files.end());
  }
  // A reader of key frames begins at one, which may be much later.
  if (options_.start > 0 && !options_.key_frames_only) frames_only.key_frames_only = false;
  scout_ = unless_stopped(open_(frames_only));
  scouted_frames_.emplace(
      *scout_, frames_only,
      key_frames_teach_enough(std::fmin(kFurthestLearning * session_.settings().history, facts.duration)));
}

bool Feeder::hold_next() {
  if (input_ended_) return false;
  std::optional<VideoFrame> frame;
  try {
    frame = frames_->next();
  } catch (const DamagedInput&) {
    damage_ = std::current_exception();
  }
  input_ended_ = !frame;
  if (frame) held_.push_back({in_format_of(model_format_, *frame), take_packets_up_to(frame->time)});
  return !input_ended_;
}

std::optional<VideoFrame> Feeder::later_frame() {
  if (!scouting_) {
    const bool has_one = previewed_ < held_.size() || hold_next();
    return has_one && session_.fits(held_[previewed_].frame.format()) ? std::optional{held_[previewed_++].frame}
                                                                      : std::nullopt;
  }
  try {
    const std::optional<VideoFrame> frame = scout_ ? scouted_frames_->next() : std::nullopt;
    return frame ? std::optional{in_format_of(model_format_, *frame)} : std::nullopt;
  } catch (const DamagedInput&) {
    return std::nullopt;  // the first reader reports it when it gets there
  }
}

void Feeder::preview(const VideoFrame& frame) {
  session_.set_damaged(frame.damaged);
  try {
    session_.preview(frame.view(), frame.time);
    const std::int64_t frames = frames_in(frame);
    for (std::int64_t i = 1; i < frames && session_.wants_preview(); ++i)
      session_.preview({}, frame.time + frame.duration * static_cast<double>(i) / static_cast<double>(frames));
  } catch (const std::invalid_argument& refusal) {
    throw TooFarAhead(refusal.what());
  }
  if (learning_ && on_learning)
    on_learning(std::fmax(session_.learning_progress(), frame.time / input_->facts().duration));
}

}  // namespace rpca::io
