#include "commands/watch/record/clip_muxer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace rpca::cli {
namespace {

io::FileKind encoded_clip() {
  io::FileKind kind = *io::find_file_kind(".mp4");
  // No frame waits inside the encoder, where a power cut would lose it.
  kind.options = "preset=superfast tune=zerolatency crf=23 g=50 threads=auto thread_type=slice";
  return kind;
}

}  // namespace

ClipMuxer::ClipMuxer(int descriptor, const Shot& first, const std::optional<Shot>& sound)
    : origin_{first.time}, sound_{sound}, muxer_{descriptor, container_for(first).muxer} {
  if (const io::Packet* packet = first.packet()) {
    copied_video_ = {add_copied_stream(muxer_, *packet->codec, packet->display)};
  } else {
    encoded_video_.emplace(muxer_, encoded_clip(), io::Content::kScene, std::get<io::VideoFrame>(first.content).info());
  }
  if (sound) add_sound(*sound->packet()->codec, container_for(first));
  // Frames must not wait in memory for sound that is late, or has stopped.
  muxer_.context().max_interleave_delta = AV_TIME_BASE / 4;
  muxer_.write_header(container_for(first).options);
  // The MP4 muxer turns this off for fragments, but AAC from MPEG-TS needs it, and with a late header it works.
  muxer_.context().flags |= AVFMT_FLAG_AUTO_BSF;
}

void ClipMuxer::add_sound(const AVCodecParameters& codec, const Container& container) {
  if (codec.sample_rate <= 0 || codec.ch_layout.nb_channels <= 0) return;
  if (std::ranges::count(container.sounds, codec.codec_id) > 0) {
    copied_sound_ = {add_copied_stream(muxer_, codec, {})};
    return;
  }
  try {
    sound_decoder_.emplace(codec, AV_TIME_BASE_Q);
  } catch (const std::runtime_error&) {
    return;  // the frames are worth having without it
  }
  encoded_sound_.emplace(muxer_, codec, container.sound_encoder);
}

void ClipMuxer::write(const Shot& shot) {
  if (shot.is_sound) {
    if (!sound_ || !same_track(*sound_, shot)) return;
    if (copied_sound_) copy(*shot.packet(), *copied_sound_);
    if (encoded_sound_) decode(*shot.packet());
    return;
  }
  if (const io::Packet* packet = shot.packet()) {
    copy(*packet, *copied_video_);
    end_ = std::max(end_, packet->time + packet->duration - origin_);
  } else {
    io::VideoFrame frame = std::get<io::VideoFrame>(shot.content);
    frame.time -= origin_;
    encoded_video_->write(frame);
    end_ = frame.time + frame.duration;
  }
  if (encoded_sound_) encoded_sound_->write_until(decoded_sound_, end_);
  // MP4's header waits until each track has a packet.
  constexpr double kLongestWaitForSound = 2;
  if (end_ > kLongestWaitForSound && avio_tell(muxer_.context().pb) == 0) muxer_.flush();
}

void ClipMuxer::copy(const io::Packet& packet, CopiedStream& stream) {
  const AVRational unit = muxer_.context().streams[stream.index]->time_base;
  const auto ticks = [unit](double seconds) { return static_cast<std::int64_t>(std::llround(seconds / av_q2d(unit))); };
  const io::Owned<AVPacket> stamped = io::own(av_packet_clone(packet.bytes.get()));
  av_packet_free_side_data(stamped.get());
  stamped->flags &= AV_PKT_FLAG_KEY;
  stamped->dts = ticks(packet.decode_time - origin_);
  if (stream.last_stamp) stamped->dts = std::max(stamped->dts, *stream.last_stamp + 1);
  stream.last_stamp = stamped->dts;
  stamped->pts = std::max(ticks(packet.time - origin_), stamped->dts);
  stamped->duration = ticks(packet.duration);
  try {
    muxer_.write(*stamped, stream.index, unit);
  } catch (const io::AvError& error) {
    if (error.code != AVERROR_INVALIDDATA) throw;  // a packet that was damaged on its way costs only itself
  }
}

void ClipMuxer::decode(const io::Packet& packet) {
  sound_decoder_->send(packet.bytes.get());
  for (double time = packet.time - origin_; io::Owned<AVFrame> samples = sound_decoder_->receive(); time = NAN) {
    decoded_sound_.push_back({std::move(samples), time});
  }
}

void ClipMuxer::finish() {
  if (encoded_video_) encoded_video_->finish();
  if (encoded_sound_) encoded_sound_->finish(decoded_sound_, end_);
  muxer_.write_trailer();
}

void write_indexed_mp4(const std::filesystem::path& fragments, int descriptor) {
  AVFormatContext* opened = nullptr;
  io::check(avformat_open_input(&opened, ("file:" + fragments.string()).c_str(), av_find_input_format("mp4"), nullptr));
  const auto close = [](AVFormatContext* file) { avformat_close_input(&file); };
  const std::unique_ptr<AVFormatContext, decltype(close)> input{opened, close};

  io::Muxer muxer{descriptor, "mp4"};
  std::int64_t packets = 0;
  for (const AVStream* stream : std::span{input->streams, input->nb_streams}) {
    packets += avformat_index_get_entries_count(stream);
    add_copied_stream(muxer, *stream->codecpar, io::display_matrix_of(*stream));
  }
  // The most that a packet adds to the tables of times, sizes, places and key frames, and room for the rest.
  muxer.write_header(fmt::format("moov_size={}", 48 * packets + 8192));
  const io::Owned<AVPacket> packet = io::own(av_packet_alloc());
  for (int result = 0; (result = av_read_frame(input.get(), packet.get())) != AVERROR_EOF;) {
    io::check(result);
    muxer.write(*packet, packet->stream_index, input->streams[packet->stream_index]->time_base);
  }
  muxer.write_trailer();
}

}  // namespace rpca::cli
