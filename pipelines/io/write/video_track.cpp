#include "io/write/video_track.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "io/frames/alpha.hpp"
#include "io/frames/convert.hpp"
#include "io/write/mask_coder.hpp"

namespace rpca::io {
namespace {

constexpr int kMostEncoderThreads = 16;

// A side that grows by one pixel, from odd to even, is padded instead of scaled.
VideoFrame fit(const VideoFrame& frame, const FrameInfo& info) {
  const int right = info.format.width - frame.format().width;
  const int bottom = info.format.height - frame.format().height;
  const bool evens = std::min(right, bottom) >= 0 && std::max(right, bottom) == 1 && info.format.pixel->name == "I420";
  if (!evens) return convert(frame, info);
  const VideoFrame odd = convert(frame, info.resized(frame.format().width, frame.format().height));
  VideoFrame even = frame.sibling(info);
  for (int plane = 0; plane < 3; ++plane) {
    const cv::Mat from = plane_of(odd.av(), plane);
    const cv::Mat to = plane_of(even.av(), plane);
    cv::copyMakeBorder(from, to, 0, to.rows - from.rows, 0, to.cols - from.cols, cv::BORDER_REPLICATE);
  }
  return even;
}

// Fine enough for uneven times, and exact for even ones.
AVRational stamp_unit(AVRational rate) {
  constexpr int kLeastTicks = 10'000;
  constexpr int kMostTicks = 1'000'000;
  int ticks = std::min(rate.num, kMostTicks);
  while (ticks < kLeastTicks) ticks *= 10;
  return {1, ticks};
}

}  // namespace

VideoTrack::VideoTrack(Muxer& muxer, const FileKind& kind, Content content, const FrameInfo& source)
    : muxer_{muxer},
      info_{kind.fit(source)},
      encoder_{new_encoder(kind.encoder)},
      content_{content},
      is_mask_{content == Content::kMask && encoder_->codec_id == AV_CODEC_ID_FFV1},
      counts_frames_{kind.extension == ".y4m"} {
  describe();
  if (is_mask_) {
    const Owned<AVCodecParameters> codec = own(avcodec_parameters_alloc());
    check(avcodec_parameters_from_context(codec.get(), encoder_.get()));
    stream_ = muxer.add_stream(*codec, encoder_->time_base, info_.rate);
  } else {
    stream_ = muxer.add_stream(*encoder_, kind.options);
  }
}

void VideoTrack::describe() {
  AVCodecContext& encoder = *encoder_;
  encoder.width = info_.format.width;
  encoder.height = info_.format.height;
  const bool png = encoder.codec_id == AV_CODEC_ID_PNG;
  opaque_ = png ? image_pixel_format(info_, std::endian::big) : av_pixel_format(*info_.format.pixel);
  encoder.pix_fmt = content_ == Content::kCutOut ? with_alpha(opaque_) : opaque_;
  encoder.framerate = info_.rate;
  encoder.time_base = counts_frames_ ? av_inv_q(info_.rate) : stamp_unit(info_.rate);
  encoder.sample_aspect_ratio = info_.aspect;
  encoder.field_order = info_.fields;
  // These two are so quick to encode that a thread for each core would mostly wait for the others.
  if (content_ == Content::kBackground || content_ == Content::kForeground)
    encoder.thread_count = std::clamp(av_cpu_count() / 2, 1, kMostEncoderThreads);
  if (png) return;
  encoder.color_range = info_.format.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  encoder.colorspace = info_.matrix;
  encoder.color_primaries = info_.primaries;
  encoder.color_trc = info_.transfer;
  encoder.chroma_sample_location = info_.chroma_site;
  const bool codes_fields = encoder.codec_id == AV_CODEC_ID_H264 || encoder.codec_id == AV_CODEC_ID_PRORES;
  if (codes_fields && info_.fields != AV_FIELD_PROGRESSIVE) encoder.flags |= AV_CODEC_FLAG_INTERLACED_DCT;
  // Version 3 keeps the field order and has checksums, but needs room for its slices.
  if (encoder.codec_id == AV_CODEC_ID_FFV1 && !is_mask_ && std::min(encoder.width, encoder.height) >= 16)
    encoder.level = 3;
}

// Only the pixels are passed on: a decoder's notes, such as the kind of frame, would steer the encoder.
Owned<AVFrame> VideoTrack::prepare(const VideoFrame& frame) const {
  const VideoFrame fitted = fit(frame, info_);
  const Owned<AVFrame> pixels = content_ == Content::kCutOut
                                    ? join_alpha(fitted, opaque_, convert(*frame.alpha, info_.as("GRAY8")))
                                    : to_pixel_format(fitted, opaque_);
  Owned<AVFrame> result = own(av_frame_alloc());
  std::ranges::swap_ranges(pixels->buf, result->buf);
  std::ranges::copy(pixels->data, result->data);
  std::ranges::copy(pixels->linesize, result->linesize);
  result->format = pixels->format;
  result->width = pixels->width;
  result->height = pixels->height;
  result->sample_aspect_ratio = info_.aspect;
  result->color_range = encoder_->color_range;
  result->colorspace = encoder_->colorspace;
  result->color_primaries = encoder_->color_primaries;
  result->color_trc = encoder_->color_trc;
  if (encoder_->codec_id == AV_CODEC_ID_PNG || encoder_->codec_id == AV_CODEC_ID_MJPEG)
    attach_icc(*result, info_.fitting_icc());
  result->quality = encoder_->global_quality;
  result->pts = stamp_;
  if (info_.fields != AV_FIELD_PROGRESSIVE) set_interlaced(*result, info_.fields == AV_FIELD_TT);
  return result;
}

void VideoTrack::write(const VideoFrame& frame) {
  const auto ticks = [this](double seconds) {
    return static_cast<std::int64_t>(std::llround(seconds / av_q2d(encoder_->time_base)));
  };
  stamp_ = std::max(stamp_ + 1, counts_frames_ ? 0 : ticks(frame.time));
  duration_ = std::max<std::int64_t>(ticks(frame.duration), 1);
  if (!is_mask_) return muxer_.encode(*encoder_, prepare(frame).get(), stream_, duration_);

  const std::vector<std::uint8_t> bytes =
      encode_mask(convert(frame, info_).view(), info_.format.width, info_.format.height);
  const Owned<AVPacket> packet = own(av_packet_alloc());
  check(av_new_packet(packet.get(), static_cast<int>(bytes.size())));
  std::ranges::copy(bytes, packet->data);
  packet->flags = AV_PKT_FLAG_KEY;
  packet->pts = packet->dts = stamp_;
  packet->duration = duration_;
  muxer_.write(*packet, stream_, encoder_->time_base);
}

void VideoTrack::finish() {
  if (!is_mask_) muxer_.encode(*encoder_, nullptr, stream_, duration_);
}

}  // namespace rpca::io
