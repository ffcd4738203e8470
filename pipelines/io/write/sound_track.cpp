#include "io/write/sound_track.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace rpca::io {
namespace {

constexpr int kUsualRate = 48000;
constexpr double kLongestJitter = 0.1;  // seconds; more is a gap

// Channels that have no places can be neither encoded nor mixed down.
void give_places(AVChannelLayout& layout) {
  const int count = layout.nb_channels;
  if (layout.order == AV_CHANNEL_ORDER_NATIVE) return;
  av_channel_layout_uninit(&layout);
  av_channel_layout_default(&layout, count);
  if (layout.order != AV_CHANNEL_ORDER_NATIVE && count < 64)
    av_channel_layout_from_mask(&layout, (std::uint64_t{1} << count) - 1);
}

// Damaged floating-point sound may hold anything, and the AAC encoder gives up on NaN or infinity.
void mute_wild_samples(AVFrame& frame) {
  constexpr float kWildest = 100;  // full scale is 1
  if (frame.format != AV_SAMPLE_FMT_FLTP) return;
  for (std::uint8_t* channel : std::span(frame.extended_data, frame.ch_layout.nb_channels)) {
    std::ranges::replace_if(
        std::span(reinterpret_cast<float*>(channel), frame.nb_samples),
        [](float x) { return !(std::abs(x) < kWildest); }, 0.0F);
  }
}

}  // namespace

SoundTrack::SoundTrack(Muxer& muxer, const AVCodecParameters& source, const char* encoder)
    : muxer_{muxer}, encoder_{new_encoder(encoder)} {
  const bool lossless = encoder_->codec_id == AV_CODEC_ID_FLAC;
  const bool opus = encoder_->codec_id == AV_CODEC_ID_OPUS;
  const int channels = source.ch_layout.nb_channels;
  // All three encoders take mono, stereo, 5.1 and 7.1.
  const bool keeps_channels = channels == 1 || channels == 6 || channels == 8 || (lossless && channels < 8);
  av_channel_layout_default(&encoder_->ch_layout, keeps_channels ? channels : 2);
  const bool keeps_rate =
      lossless || (!opus && std::ranges::count(std::array{8000, 16000, 22050, 32000, 44100}, source.sample_rate) > 0);
  encoder_->sample_rate = keeps_rate ? source.sample_rate : kUsualRate;
  encoder_->time_base = {1, encoder_->sample_rate};
  encoder_->sample_fmt = opus                              ? AV_SAMPLE_FMT_FLT
                         : !lossless                       ? AV_SAMPLE_FMT_FLTP
                         : source.bits_per_raw_sample > 16 ? AV_SAMPLE_FMT_S32
                                                           : AV_SAMPLE_FMT_S16;
  stream_ = muxer.add_stream(*encoder_, "aac_coder=fast");
  queue_ = own(av_audio_fifo_alloc(encoder_->sample_fmt, encoder_->ch_layout.nb_channels, 1));
}

Owned<AVFrame> SoundTrack::new_samples(int count) const {
  Owned<AVFrame> frame = own(av_frame_alloc());
  frame->format = encoder_->sample_fmt;
  frame->sample_rate = encoder_->sample_rate;
  frame->nb_samples = count;
  check(av_channel_layout_copy(&frame->ch_layout, &encoder_->ch_layout));
  if (count > 0) check(av_frame_get_buffer(frame.get(), 0));
  return frame;
}

// Empty if the samples cannot be mixed down, which costs the sound and not the frames.
Owned<AVFrame> SoundTrack::resample(const AVFrame& samples) {
  const Owned<AVFrame> source = own(av_frame_clone(&samples));
  give_places(source->ch_layout);
  Owned<AVFrame> result = new_samples(0);
  if (swr_convert_frame(resampler_.get(), result.get(), source.get()) >= 0) return result;
  swr_close(resampler_.get());  // the rate or the channels have changed
  return swr_convert_frame(resampler_.get(), result.get(), source.get()) >= 0 ? std::move(result) : new_samples(0);
}

void SoundTrack::write_until(std::deque<Sound>& waiting, double time) {
  const int rate = encoder_->sample_rate;
  const auto enqueue = [this](const AVFrame& samples) {
    if (samples.nb_samples > 0)
      check(av_audio_fifo_write(queue_.get(), reinterpret_cast<void**>(samples.extended_data), samples.nb_samples));
  };
  for (; !waiting.empty() && !(waiting.front().time >= time) && reached() < time; waiting.pop_front()) {
    const Sound& sound = waiting.front();
    // Stamps that overlap are not believed: some files stamp their sound far too slowly.
    const bool first = queued_until() == 0;
    const std::int64_t due = std::isnan(sound.time) ? 0 : std::llround(std::max(sound.time, -1e6) * rate);
    const bool gap = first || sound.time > reached() + kLongestJitter;
    while (gap && queued_until() < due) {
      const Owned<AVFrame> silence = new_samples(static_cast<int>(std::min<std::int64_t>(due - queued_until(), rate)));
      av_samples_set_silence(silence->extended_data, 0, silence->nb_samples, encoder_->ch_layout.nb_channels,
                             encoder_->sample_fmt);
      enqueue(*silence);
      encode_until(due, false);
    }
    enqueue(*resample(*sound.samples));
    if (first && due < 0) av_audio_fifo_drain(queue_.get(), static_cast<int>(std::min(-due, queued_until())));
  }
  encode_until(std::llround(time * rate), false);
}

void SoundTrack::encode_until(std::int64_t end, bool last) {
  end = std::min(end, queued_until());
  while (end - written_ >= (last ? 1 : encoder_->frame_size)) {
    const Owned<AVFrame> frame =
        new_samples(static_cast<int>(std::min<std::int64_t>(end - written_, encoder_->frame_size)));
    check(av_audio_fifo_read(queue_.get(), reinterpret_cast<void**>(frame->extended_data), frame->nb_samples));
    mute_wild_samples(*frame);
    frame->pts = written_;
    written_ += frame->nb_samples;
    muxer_.encode(*encoder_, frame.get(), stream_);
  }
}

void SoundTrack::finish(std::deque<Sound>& waiting, double time) {
  write_until(waiting, time);
  encode_until(std::llround(time * encoder_->sample_rate), true);
  muxer_.encode(*encoder_, nullptr, stream_);
}

}  // namespace rpca::io
