#include "io/read/connection.hpp"

#include <cmath>
#include <utility>

namespace rpca::io {
namespace {

using namespace std::chrono_literals;

// A camera may be minutes from its next key frame.
constexpr auto kLongestKeyInterval = 180s;

}  // namespace

Connection::Connection(ReadOptions options, CameraClock& clock, Use use)
    : options_{std::move(options)}, clock_{clock}, use_{use} {
  options_.stop = [this, asked = options_.stop] { return closing_ || asked(); };
}

bool Connection::open(const Address& address, bool second_choice) {
  link_ = open_camera_link(address, options_, second_choice);
  if (!link_) return false;
  // Threads that take a frame each would hold frames back. With those that take a slice each, H.264's decoder neither
  // reports damage nor hides it.
  const int threads = link_->video->codec_id == AV_CODEC_ID_H264 ? 1 : options_.threads;
  decoder_.emplace(*link_->video, AV_TIME_BASE_Q,
                   use_ == Use::kFrames ? thread_option(threads) + " thread_type=slice" : "flags2=+showall");
  if (options_.on_packet && link_->video->codec_id != AV_CODEC_ID_RAWVIDEO) {
    copier_.emplace(*link_->video, DisplayMatrix{});
  }
  if (link_->sound != nullptr) sound_copier_.emplace(*link_->sound);
  awaiting_key_since_ = Clock::now();
  clock_.reconnect();
  receiver_ = std::jthread{[this] { receive(); }};
  return true;
}

void Connection::receive() try {
  while (Owned<AVPacket> packet = link_->read()) {
    if (closing_) break;
    const bool is_sound = packet->stream_index != 0;
    const double time = is_sound ? clock_.time_of_sound(to_seconds(packet->pts, link_->sound->time_base))
                                 : clock_.time_of(to_seconds(packet->pts, link_->unit));
    inbox_.put({std::move(packet), time, is_sound, !link_->comes_in_bursts});
  }
  throw std::runtime_error("it ended the stream");
} catch (const std::exception&) {
  inbox_.close(std::current_exception());
}

Arrival Connection::poll() {
  Arrival arrival;
  Owned<AVFrame> decoded;
  while (!(decoded = decoder_->receive())) {
    if (!arrival.packets.empty()) return arrival;
    const std::optional<Inbox::Item> item = inbox_.take(50ms);
    if (!item) return arrival;
    accept(*item, arrival);
  }
  fruitless_since_.reset();
  VideoFrame frame = place(std::move(decoded));
  if (copier_) copier_->release(arrival.packets);
  if (use_ == Use::kFrames) {
    arrival.frame = std::move(frame);
  } else {
    decoder_->flush();
  }
  return arrival;
}

void Connection::accept(const Inbox::Item& item, Arrival& arrival) {
  if (item.is_sound) return sound_copier_->copy(*item.packet, item.time, arrival.packets);
  if (!fruitless_since_) fruitless_since_ = Clock::now();
  if (Clock::now() - *fruitless_since_ > kLongestKeyInterval) throw std::runtime_error("its video cannot be decoded");
  item.packet->pts = std::llround(item.time * AV_TIME_BASE);
  item.packet->dts = AV_NOPTS_VALUE;
  ++packets_;
  const bool has_new_parameters = copier_ && copier_->add(*item.packet, packets_, NAN, item.time);
  if (use_ == Use::kPacketsOnly && has_new_parameters) {
    // One picture is decoded, to learn its size.
    decoder_->flush();
    decoder_->send(item.packet.get(), packets_);
    decoder_->send(nullptr);
  } else if (use_ == Use::kFrames && should_decode(item)) {
    losses_.note_packet(*item.packet, packets_, link_->video->codec_id);
    decoder_->send(item.packet.get(), packets_);
  } else if (copier_) {
    copier_->release(arrival.packets);
    if (use_ == Use::kPacketsOnly && !arrival.packets.empty()) fruitless_since_.reset();
  }
}

// Without a key frame, decoders give grey or smeared pictures. But a stream that renews its picture a stripe at a time
// may never send another.
bool Connection::should_decode(const Inbox::Item& item) {
  if (item.is_late) {
    fell_behind_ = true;
    awaiting_key_since_ = Clock::now();
  } else if ((item.packet->flags & AV_PKT_FLAG_KEY) != 0) {
    awaiting_key_since_.reset();
  } else if (awaiting_key_since_ &&
             Clock::now() - *awaiting_key_since_ > std::chrono::duration<double>{LossWatch::kLongestDamage}) {
    item.packet->flags |= AV_PKT_FLAG_CORRUPT;
    awaiting_key_since_.reset();
  }
  return !awaiting_key_since_;
}

VideoFrame Connection::place(Owned<AVFrame> decoded) {
  const double time = to_seconds(decoded->best_effort_timestamp, AV_TIME_BASE_Q);
  // Only these two state their rate in the stream.
  const AVCodecContext& codec = decoder_->context();
  const bool stated =
      (codec.codec_id == AV_CODEC_ID_H264 || codec.codec_id == AV_CODEC_ID_HEVC) && codec.framerate.num > 0;
  const AVRational rate = stated ? codec.framerate : link_->rate;
  if (copier_) copier_->note_frame(codec, *decoded, NAN, time, 1 / av_q2d(rate));
  const bool damaged = losses_.is_damaged(*decoded, std::exchange(decoder_->objected, false), time);
  VideoFrame frame = decoder_->to_video_frame(std::move(decoded));
  frame.set_rate(rate);
  frame.time = time;
  frame.duration = 1 / av_q2d(rate);
  frame.damaged = damaged;
  return frame;
}

}  // namespace rpca::io
