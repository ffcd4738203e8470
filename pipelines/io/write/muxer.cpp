#include "io/write/muxer.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

namespace rpca::io {

Muxer::Muxer(int descriptor, const char* format) : descriptor_{descriptor} {
  silence_ffmpeg();
  const auto put = +[](void* self, BytesToWrite bytes, int count) {
    for (ssize_t done = 0, written = 0; done < count; done += written) {
      written = ::write(static_cast<Muxer*>(self)->descriptor_, bytes + done, count - done);
      if (written < 0) return AVERROR(errno);
    }
    return count;
  };
  const auto seek = +[](void* self, std::int64_t offset, int whence) -> std::int64_t {
    const off_t place = lseek(static_cast<Muxer*>(self)->descriptor_, offset, whence);
    return place < 0 ? AVERROR(errno) : place;
  };
  bytes_ = byte_stream(this, nullptr, put, lseek(descriptor, 0, SEEK_CUR) == 0 ? seek : nullptr);
  AVFormatContext* context = nullptr;
  check(avformat_alloc_output_context2(&context, nullptr, format, nullptr));
  context_.reset(context);
  context->pb = bytes_.get();
  context->flags |= AVFMT_FLAG_FLUSH_PACKETS;
  context->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;  // for Y4M of more than 8 bits
}

int Muxer::add_stream(AVCodecContext& encoder, const std::string& options) {
  if ((context_->oformat->flags & AVFMT_GLOBALHEADER) != 0) encoder.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  check(avcodec_open2(&encoder, nullptr, AvOptions{options}.get()));
  const Owned<AVCodecParameters> codec = own(avcodec_parameters_alloc());
  check(avcodec_parameters_from_context(codec.get(), &encoder));
  return add_stream(*codec, encoder.time_base, encoder.framerate);
}

int Muxer::add_stream(const AVCodecParameters& codec, AVRational unit, AVRational rate) {
  AVStream* stream = avformat_new_stream(context_.get(), nullptr);
  if (stream == nullptr) throw std::bad_alloc{};
  check(avcodec_parameters_copy(stream->codecpar, &codec));
  // The tag of ProRes is its profile.
  if (codec.codec_id != AV_CODEC_ID_PRORES) stream->codecpar->codec_tag = 0;
  stream->time_base = unit;
  stream->avg_frame_rate = rate;
  stream->sample_aspect_ratio = codec.sample_aspect_ratio;
  return stream->index;
}

void Muxer::write_header(const std::string& options) {
  const int result = avformat_write_header(context_.get(), AvOptions{options}.get());
  if (result == AVERROR(EINVAL) && bytes_->seekable == 0)
    throw std::runtime_error("this format needs a file, not a pipe");
  check(result);
}

void Muxer::write(AVPacket& packet, int stream, AVRational unit) {
  packet.stream_index = stream;
  av_packet_rescale_ts(&packet, unit, context_->streams[stream]->time_base);
  check(av_interleaved_write_frame(context_.get(), &packet));
}

void Muxer::encode(AVCodecContext& encoder, const AVFrame* frame, int stream, std::int64_t duration) {
  check(avcodec_send_frame(&encoder, frame));
  const Owned<AVPacket> packet = own(av_packet_alloc());
  for (int result = 0;
       (result = avcodec_receive_packet(&encoder, packet.get())) != AVERROR(EAGAIN) && result != AVERROR_EOF;) {
    check(result);
    if (packet->duration == 0) packet->duration = duration;
    write(*packet, stream, encoder.time_base);
  }
}

void Muxer::flush() {
  check(av_write_frame(context_.get(), nullptr));
  avio_flush(bytes_.get());
  check(bytes_->error);
}

void Muxer::write_trailer() { check(av_write_trailer(context_.get())); }

Owned<AVCodecContext> new_encoder(const char* name) {
  const AVCodec* kind = avcodec_find_encoder_by_name(name);
  if (kind == nullptr) throw std::runtime_error(fmt::format("this build of FFmpeg lacks the encoder {}", name));
  return own(avcodec_alloc_context3(kind));
}

}  // namespace rpca::io
