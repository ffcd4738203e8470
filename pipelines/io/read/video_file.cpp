#include <cmath>
#include <deque>
#include <utility>

#include "io/frames/orientation.hpp"
#include "io/read/damage_check.hpp"
#include "io/read/decoder.hpp"
#include "io/read/demuxer.hpp"
#include "io/read/frame_clock.hpp"
#include "io/read/loss_watch.hpp"
#include "io/read/packet_copier.hpp"
#include "io/read/source.hpp"
#include "io/read/stretch_cutter.hpp"

extern "C" {
#include <libavutil/parseutils.h>
}

namespace rpca::io {
namespace {

constexpr double kSameTime = 1e-7;

/// One pass through a file, from its start or from where a seek lands.
class Playhead {
 public:
  Playhead(const Address& address, const ReadOptions& options)
      : options_{options}, demuxer_{address, options}, given_rate_{options.frame_rate} {
    demuxer_.open();
    demuxer_.look_ahead();
    AVFormatContext& file = demuxer_.file();
    video_ = file.streams[demuxer_.video().index];
    decoder_.emplace(*video_->codecpar, video_->time_base, thread_option(decoder_threads()));
    stated_rate_ = av_guess_frame_rate(&file, video_, nullptr);
    if (stated_rate_.num <= 0 || stated_rate_.den <= 0) stated_rate_ = FrameInfo{}.rate;
    check_.emplace(demuxer_);
    sound_ = demuxer_.sound();
    if (options.sound && sound_ != nullptr) open_sound();
    if (options.on_packet)
      start_copying(video_->codecpar->codec_id != AV_CODEC_ID_RAWVIDEO,
                    options.sound_packets && given_rate_ == 0 && sound_ != nullptr);
    start_cutting();
  }

  [[nodiscard]] InputFacts facts() const {
    const AVFormatContext& file = demuxer_.file();
    InputFacts facts{.name = {}, .repeatable = is_repeatable()};
    facts.duration = to_seconds(file.duration, AV_TIME_BASE_Q);
    // A file whose clock starts late may state its end for its length.
    const double start = to_seconds(file.start_time, AV_TIME_BASE_Q);
    if (start < facts.duration) facts.duration -= start;
    if (video_->duration > 0) facts.duration = to_seconds(video_->duration, video_->time_base);
    if (given_rate_ > 0) facts.duration *= av_q2d(stated_rate_) / given_rate_;
    facts.seekable = has_index();
    facts.sound = sound_codec_;
    return facts;
  }

  /// When its first frame was taken, in seconds since 1970. NaN if it does not say.
  [[nodiscard]] double time_of_day() const {
    // A recorder whose clock was never set counts from 1904 or 1970.
    constexpr std::int64_t kYear1980 = 315'532'800;
    const AVDictionaryEntry* stated = av_dict_get(demuxer_.file().metadata, "creation_time", nullptr, 0);
    std::int64_t stamp = 0;
    if (stated == nullptr || av_parse_time(&stamp, stated->value, 0) < 0 || stamp < kYear1980 * AV_TIME_BASE)
      return NAN;
    return to_seconds(stamp, AV_TIME_BASE_Q);
  }

  Arrival read() {
    Arrival arrival;
    try {
      if (cutter_) arrival = next_key_frame();
      if (!cutter_) arrival.frame = next_frame();
    } catch (const std::invalid_argument& refusal) {
      note(refusal.what());
    }
    arrival.ended = !arrival.frame;
    for (Sound& sound : heard_) sound.time += clock_.offset();
    arrival.sound = std::exchange(heard_, {});
    if (copier_) copier_->release(arrival.packets, arrival.ended);
    for (const Owned<AVPacket>& packet : std::exchange(sound_packets_, {})) {
      sound_copier_->copy(*packet, to_seconds(packet->pts, sound_->time_base) + clock_.offset(), arrival.packets);
    }
    arrival.damage = damage;
    return arrival;
  }

  [[nodiscard]] bool can_seek() const { return has_index() && !std::isnan(clock_.offset()); }

  bool seek(double time) {
    if (!demuxer_.seek(*video_, std::llround((time - clock_.offset()) / av_q2d(video_->time_base)))) return false;
    decoder_->flush();
    if (sound_decoder_) sound_decoder_->flush();
    clock_.after_seek();
    losses_ = {};
    sound_packets_.clear();
    start_copying(copier_.has_value(), sound_copier_.has_value());
    start_cutting();
    ended_ = false;
    return true;
  }

  std::string damage;  ///< the first that was found

 private:
  // Other kinds of file have no index, or stamps that may start over.
  [[nodiscard]] bool has_index() const {
    const AVFormatContext& file = demuxer_.file();
    const std::string_view kind = file.iformat->name;
    const bool indexed = kind.starts_with("mov") || kind.starts_with("matroska") || kind == "avi";
    return indexed && file.pb->seekable != 0 && given_rate_ == 0;
  }

  // A key frame takes as long as several others. With only a thread for each core, all of them then wait for it.
  [[nodiscard]] int decoder_threads() const {
    constexpr int kAmpleThreads = 8;
    constexpr std::int64_t kMostPixels = 4 << 20;  // each thread holds a frame and its tables
    const bool is_small = std::int64_t{video_->codecpar->width} * video_->codecpar->height <= kMostPixels;
    const bool has_few_cores = av_cpu_count() > 1 && av_cpu_count() < kAmpleThreads;
    const bool may_run_ahead = options_.reads_through && options_.threads == 0 && is_repeatable();
    return may_run_ahead && is_small && has_few_cores ? kAmpleThreads : options_.threads;
  }

  [[nodiscard]] bool is_repeatable() const {
    AVIOContext* bytes = demuxer_.file().pb;
    return bytes != nullptr && avio_size(bytes) > 0;
  }

  void open_sound() {
    sound_codec_ = copy_of(*sound_->codecpar);
    try {
      sound_decoder_.emplace(*sound_->codecpar, sound_->time_base);
    } catch (const std::runtime_error&) {
      return;  // the frames are worth having, and an output says that its sound is missing
    }
  }

  void start_copying(bool video, bool sound) {
    if (video) copier_.emplace(*video_->codecpar, display_matrix_of(*video_));
    if (sound) sound_copier_.emplace(*sound_);
  }

  void note(const std::string& what) {
    if (damage.empty()) damage = what;
  }

  void start_cutting() {
    backlog_.clear();
    if (options_.key_frames_only) cutter_.emplace(*video_, stated_rate_, options_, [this] { return read_packet(); });
  }

  Owned<AVPacket> read_packet() {
    Owned<AVPacket> packet;
    try {
      packet = demuxer_.read();
      note(packet ? check_->after(*packet) : check_->at_end());
    } catch (const std::runtime_error& error) {
      note(error.what());
    }
    return packet;
  }

  std::optional<VideoFrame> next_frame() {
    Owned<AVFrame> decoded;
    while (!(decoded = decoder_->receive()) && !ended_) feed();
    // What comes before the first key frame refers to frames that the file never had.
    const bool objected = std::exchange(decoder_->objected, false) && !leading_in_;
    if (objected) note("some of its frames are damaged");
    leading_in_ = false;
    if (!decoded) return std::nullopt;
    const double stated = given_rate_ > 0 ? 0 : to_seconds(duration_of(*decoded), video_->time_base);
    const double duration = stated > 0 ? stated : 1 / av_q2d(rate());
    const double time = time_of(to_seconds(decoded->best_effort_timestamp, video_->time_base), duration, 1);
    const bool damaged = losses_.is_damaged(*decoded, objected, time);
    VideoFrame frame = place(*decoder_, std::move(decoded), time, duration);
    frame.damaged = damaged;
    return frame;
  }

  Arrival next_key_frame() {
    std::optional<StretchCutter::Cut> cut = cutter_->next();
    if (!cut) {
      Arrival arrival{.obstacle = cutter_->obstacle()};
      backlog_ = cutter_->leftovers();
      cutter_.reset();
      return arrival;
    }
    const std::int64_t index = packet_number(*cut->head);
    const StretchCutter::Entry& first = cut->entries.at(index);
    const double time = time_of(first.stamp, cut->stretch->length, cut->stretch->frames);
    for (const StretchCutter::Entry& entry : cut->entries) {
      if (sound_ != nullptr && entry.packet->stream_index == sound_->index) feed_sound(entry.packet.get());
      if (!entry.is_video) continue;
      ++packets_;
      if (&entry == &first) set_packet_number(*cut->head, packets_);
      if (copier_) copier_->add(*entry.packet, packets_, entry.stamp, time + entry.time);
    }
    cut->stretch->aspect = av_guess_sample_aspect_ratio(&demuxer_.file(), video_, cut->head.get());
    VideoFrame frame = place(cut->decoder, std::move(cut->head), time, first.duration);
    frame.duration = cut->stretch->length;
    frame.stretch = std::move(cut->stretch);
    return {.frame = std::move(frame)};
  }

  void feed() {
    const std::shared_ptr<const AVPacket> packet = backlog_.empty() ? read_packet() : backlog_.front();
    if (!backlog_.empty()) backlog_.pop_front();
    ended_ = !packet;
    if (!packet || packet->stream_index == video_->index) feed_video(packet.get());
    if (sound_ != nullptr && (!packet || packet->stream_index == sound_->index)) feed_sound(packet.get());
  }

  void feed_video(const AVPacket* packet) {
    if (packet != nullptr) {
      if (++packets_ == 1) leading_in_ = (packet->flags & AV_PKT_FLAG_KEY) == 0;
      losses_.note_packet(*packet, packets_, video_->codecpar->codec_id);
      if (copier_) copier_->add(*packet, packets_, to_seconds(packet->pts, video_->time_base));
    }
    decoder_->send(packet, packets_);
  }

  void feed_sound(const AVPacket* packet) {
    if (sound_copier_ && packet != nullptr) sound_packets_.push_back(own(av_packet_clone(packet)));
    if (!sound_decoder_) return;
    sound_decoder_->send(packet);
    while (Owned<AVFrame> samples = sound_decoder_->receive()) {
      const double stamp = to_seconds(samples->best_effort_timestamp, sound_->time_base);
      heard_.push_back({std::move(samples), stamp});
    }
  }

  [[nodiscard]] AVRational rate() const { return given_rate_ > 0 ? to_fraction(given_rate_) : stated_rate_; }

  // Of the next `frames` frames, which last for `duration` together.
  double time_of(double stamp, double duration, std::int64_t frames) {
    const double time = clock_.time_of(stamp, duration);
    return given_rate_ > 0 ? static_cast<double>(std::exchange(frames_, frames_ + frames)) / given_rate_ : time;
  }

  VideoFrame place(const Decoder& decoder, Owned<AVFrame> decoded, double time, double duration) {
    decoded->sample_aspect_ratio = av_guess_sample_aspect_ratio(&demuxer_.file(), video_, decoded.get());
    if (copier_)
      copier_->note_frame(decoder.context(), *decoded, to_seconds(decoded->pts, video_->time_base), time, duration);
    VideoFrame frame = turned(decoder.to_video_frame(std::move(decoded)), orientation_of(*video_));
    frame.set_rate(rate());
    frame.time = time;
    frame.duration = duration;
    return frame;
  }

  const ReadOptions& options_;
  Demuxer demuxer_;
  AVStream* video_ = nullptr;
  const AVStream* sound_ = nullptr;
  std::shared_ptr<const AVCodecParameters> sound_codec_;
  std::optional<Decoder> decoder_;
  std::optional<StretchCutter> cutter_;
  std::deque<std::shared_ptr<const AVPacket>> backlog_;  // that the cutter has left
  std::optional<Decoder> sound_decoder_;
  std::vector<Sound> heard_;
  std::optional<DamageCheck> check_;
  LossWatch losses_;
  std::optional<PacketCopier> copier_;
  std::optional<SoundCopier> sound_copier_;
  std::vector<Owned<AVPacket>> sound_packets_;  // until a frame tells their times
  std::int64_t packets_ = 0;                    // of video
  bool leading_in_ = false;
  bool ended_ = false;

  double given_rate_;
  AVRational stated_rate_{};
  FrameClock clock_;
  std::int64_t frames_ = 0;
};

class VideoFile final : public Source {
 public:
  VideoFile(Address address, ReadOptions options)
      : address_{std::move(address)}, options_{std::move(options)}, playhead_{std::in_place, address_, options_} {
    facts = playhead_->facts();
    facts.name = address_.name;
    if (address_.kind == Address::Kind::kPath) facts.files = {address_.url};
  }

  Arrival read() override {
    Arrival arrival = landed_ ? *std::exchange(landed_, std::nullopt) : playhead_->read();
    if (!arrival.frame) return arrival;
    position_ = arrival.frame->time;
    arrival.place = {facts.repeatable ? facts.name : "", position_, time_of_day_ + position_};
    return arrival;
  }

  bool skip_to(double time) override {
    time = std::fmin(time, facts.duration - 0.5);  // a seek past the last frame may find nothing
    if (time - position_ < shortest_jump_ || !playhead_->can_seek()) return false;
    const std::string damage = playhead_->damage;
    // Some encoders renew the picture a stripe at a time, so that the first whole frame comes well after a seek.
    for (const double lead : {0.0, 15.0}) {
      landed_ = playhead_->seek(std::fmax(time - lead, 0)) ? playhead_->read() : Arrival{};
      if (landed_->damage != damage) break;
      if (!landed_->frame || landed_->frame->time > time + kSameTime) continue;
      // A jump that lands far behind where it began costs more than it saves.
      shortest_jump_ = std::fmax(shortest_jump_, 2 * (position_ - landed_->frame->time));
      return true;
    }
    // Reading on from the start is slow, but right.
    landed_.reset();
    shortest_jump_ = INFINITY;
    playhead_.emplace(address_, options_);
    return true;
  }

 private:
  Address address_;
  ReadOptions options_;
  std::optional<Playhead> playhead_;
  std::optional<Arrival> landed_;  // the first after a seek
  double time_of_day_ = playhead_->time_of_day();
  double position_ = 0;
  double shortest_jump_ = 1;
};

}  // namespace

std::unique_ptr<Source> open_video(const Address& address, const ReadOptions& options) {
  return std::make_unique<VideoFile>(address, options);
}

}  // namespace rpca::io
