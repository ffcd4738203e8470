#pragma once

#include <deque>

#include "io/write/muxer.hpp"

namespace rpca::io {

/// An output's sound. It waits for the frames, so that it ends with them, and gaps in it become silence.
class SoundTrack {
 public:
  /// `source` is what the input has, and `encoder` FFmpeg's name for the one to use.
  SoundTrack(Muxer& muxer, const AVCodecParameters& source, const char* encoder);

  /// Takes from `waiting` what begins before `time`.
  void write_until(std::deque<Sound>& waiting, double time);
  /// The same, and cuts it off at `time`.
  void finish(std::deque<Sound>& waiting, double time);

  /// How far there was sound, in seconds.
  [[nodiscard]] double reached() const { return static_cast<double>(queued_until()) / encoder_->sample_rate; }

 private:
  [[nodiscard]] std::int64_t queued_until() const { return written_ + av_audio_fifo_size(queue_.get()); }
  [[nodiscard]] Owned<AVFrame> new_samples(int count) const;
  [[nodiscard]] Owned<AVFrame> resample(const AVFrame& samples);
  void encode_until(std::int64_t end, bool last);

  Muxer& muxer_;
  Owned<AVCodecContext> encoder_;
  int stream_;
  Owned<SwrContext> resampler_ = own(swr_alloc());
  Owned<AVAudioFifo> queue_;
  std::int64_t written_ = 0;  // samples
};

}  // namespace rpca::io
