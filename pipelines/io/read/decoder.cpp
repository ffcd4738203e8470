#include "io/read/decoder.hpp"

#include <fmt/core.h>

#include "io/frames/convert.hpp"

namespace rpca::io {

Decoder::Decoder(const AVCodecParameters& codec, AVRational unit, const std::string& options) {
  silence_ffmpeg();
  if (codec.width > 0 && codec.height > 0) validate(VideoFormat{&pixel_format("GRAY8"), codec.width, codec.height});
  const AVCodec* kind = avcodec_find_decoder(codec.codec_id);
  context_ = own(avcodec_alloc_context3(kind));
  check(avcodec_parameters_to_context(context_.get(), &codec));
  context_->pkt_timebase = unit;
  context_->flags |= kPassesNumbersOn;
  if (kind == nullptr || avcodec_open2(context_.get(), kind, AvOptions{options}.get()) < 0) {
    throw std::runtime_error(fmt::format("FFmpeg cannot decode its codec, {}", avcodec_get_name(codec.codec_id)));
  }
}

void Decoder::send(const AVPacket* packet, std::int64_t number) {
  // Xvid writes one byte in place of a frame that it holds back, and to FFmpeg no bytes mean the end.
  if (packet != nullptr && packet->size <= (context_->codec_id == AV_CODEC_ID_MPEG4 ? 1 : 0)) return;
  const Owned<AVPacket> numbered = packet != nullptr ? own(av_packet_clone(packet)) : nullptr;
  if (numbered) number_packet(*context_, *numbered, number);
  objected |= avcodec_send_packet(context_.get(), numbered.get()) < 0;
}

Owned<AVFrame> Decoder::receive() {
  constexpr int kMostFailures = 64;  // one for each of its threads
  Owned<AVFrame> frame = own(av_frame_alloc());
  for (int failures = 0; failures < kMostFailures; ++failures) {
    const int result = avcodec_receive_frame(context_.get(), frame.get());
    if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) break;
    objected |= result < 0 || is_patched(*frame);
    if (result >= 0) return frame;
  }
  return nullptr;
}

// GStreamer gives the 4:2:2 of webcams as I420, by leaving out every other row of chroma. A camera's model should fit
// the elements and the command alike.
VideoFrame Decoder::to_video_frame(Owned<AVFrame> decoded) const {
  if (context_->codec_id == AV_CODEC_ID_MJPEG && decoded->format == AV_PIX_FMT_YUVJ422P) {
    decoded->format = AV_PIX_FMT_YUVJ420P;
    for (const int plane : {1, 2}) decoded->linesize[plane] *= 2;
  }
  return from_decoded(std::move(decoded));
}

}  // namespace rpca::io
