#include "media/ffv1_encoder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "media/libav.hpp"

namespace rpca::cli {
namespace {

void check_encoding(int result) {
  if (result >= 0) return;
  std::array<char, AV_ERROR_MAX_STRING_SIZE> cause{};
  LIBAV(av_strerror)(result, cause.data(), cause.size());
  throw std::runtime_error(fmt::format("the FFV1 encoder failed: {}", cause.data()));
}

AVPixelFormat av_format(const GstVideoInfo& info) {
  if (GST_VIDEO_INFO_IS_RGB(&info)) return AV_PIX_FMT_BGR0;
  const unsigned bits = GST_VIDEO_INFO_COMP_DEPTH(&info, 0);
  const char* layout = GST_VIDEO_INFO_IS_GRAY(&info) ? "gray"
                       : info.finfo->h_sub[1] > 0    ? "yuv420p"
                       : info.finfo->w_sub[1] > 0    ? "yuv422p"
                                                     : "yuv444p";
  return LIBAV(av_get_pix_fmt)(bits > 8 ? fmt::format("{}{}le", layout, bits).c_str() : layout);
}

}  // namespace

struct Ffv1Encoder::Codec {
  AvPtr<AVCodecContext> context{LIBAV(avcodec_alloc_context3)(LIBAV(avcodec_find_encoder)(AV_CODEC_ID_FFV1))};
  AvPtr<AVFrame> frame{LIBAV(av_frame_alloc)()};
  AvPtr<AVPacket> packet{LIBAV(av_packet_alloc)()};
};

Ffv1Encoder::Ffv1Encoder(const GstVideoInfo& info) : codec_{std::make_unique<Codec>()} {
  LIBAV(av_log_set_level)(AV_LOG_QUIET);
  AVCodecContext& context = *codec_->context;
  AVFrame& frame = *codec_->frame;
  frame.width = context.width = info.width;
  frame.height = context.height = info.height;
  frame.format = context.pix_fmt = av_format(info);
  frame.interlaced_frame = GST_VIDEO_INFO_IS_INTERLACED(&info);
  frame.top_field_first = GST_VIDEO_INFO_FIELD_ORDER(&info) == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
  context.time_base = {1, 25};  // the container has the real times
  context.gop_size = 1;
  context.thread_count = 0;
  // Version 3 keeps the field order and has checksums, but needs room for its slices.
  if (std::min(info.width, info.height) >= 16) context.level = 3;
  check_encoding(LIBAV(avcodec_open2)(&context, nullptr, nullptr));
}

Ffv1Encoder::~Ffv1Encoder() = default;

gst::BufferPtr Ffv1Encoder::codec_data() const {
  const AVCodecContext& context = *codec_->context;
  return gst::BufferPtr{context.extradata_size > 0 ? gst_buffer_new_memdup(context.extradata, context.extradata_size)
                                                   : nullptr};
}

gst::BufferPtr Ffv1Encoder::encode(const Picture& picture) {
  AVFrame& frame = *codec_->frame;
  const ConstFrameView view = picture.view();
  for (int plane = 0; plane < picture.format().pixel->plane_count(); ++plane) {
    frame.data[plane] = const_cast<std::uint8_t*>(view.planes[plane]);
    frame.linesize[plane] = static_cast<int>(view.strides[plane]);
  }
  check_encoding(LIBAV(avcodec_send_frame)(codec_->context.get(), &frame));
  check_encoding(LIBAV(avcodec_receive_packet)(codec_->context.get(), codec_->packet.get()));
  return gst::BufferPtr{gst_buffer_new_memdup(codec_->packet->data, codec_->packet->size)};
}

}  // namespace rpca::cli
