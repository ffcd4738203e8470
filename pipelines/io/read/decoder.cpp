#include "io/read/decoder.hpp"

#include <fmt/core.h>

#include "rpca/format.hpp"

namespace rpca::io {

Decoder::Decoder(const AVCodecParameters& codec, AVRational unit, const std::string& options) {
  silence_ffmpeg();
  if (codec.width > 0 && codec.height > 0) validate(VideoFormat{&pixel_format("GRAY8"), codec.width, codec.height});
  const AVCodec* kind = avcodec_find_decoder(codec.codec_id);
  context_ = own(avcodec_alloc_context3(kind));
  check(avcodec_parameters_to_context(context_.get(), &codec));
  context_->pkt_timebase = unit;
  if (kind == nullptr || avcodec_open2(context_.get(), kind, AvOptions{options}.get()) < 0) {
    throw std::runtime_error(fmt::format("FFmpeg cannot decode its codec, {}", avcodec_get_name(codec.codec_id)));
  }
}

void Decoder::send(const AVPacket* packet) {
  // Xvid writes one byte in place of a frame that it holds back, and to FFmpeg no bytes mean the end.
  if (packet != nullptr && packet->size <= (context_->codec_id == AV_CODEC_ID_MPEG4 ? 1 : 0)) return;
  objected |= avcodec_send_packet(context_.get(), packet) < 0;
}

Owned<AVFrame> Decoder::receive() {
  constexpr int kMostFailures = 64;  // one for each of its threads
  Owned<AVFrame> frame = own(av_frame_alloc());
  for (int failures = 0; failures < kMostFailures; ++failures) {
    const int result = avcodec_receive_frame(context_.get(), frame.get());
    if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) break;
    objected |= result < 0 || frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0;
    if (result >= 0) return frame;
  }
  return nullptr;
}

}  // namespace rpca::io
