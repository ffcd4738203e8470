#include "media/deep_decoder.hpp"

#include <gst/video/video.h>

#include <cstdint>
#include <cstring>
#include <exception>
#include <vector>

#include "media/libav.hpp"
#include "media/picture.hpp"
#include "plugins/handles.hpp"
#include "plugins/video.hpp"

namespace rpca::cli {
namespace {

constexpr const char* kCodedCaps = "video/x-ffv; video/x-h265, chroma-format=(string)4:0:0, alignment=au";

// The smallest format that loses nothing but alpha.
GstVideoFormat output_format(const AVPixFmtDescriptor& pixel) {
  const int depth = pixel.comp[0].depth;
  if ((pixel.flags & AV_PIX_FMT_FLAG_RGB) != 0) return depth > 8 ? GST_VIDEO_FORMAT_RGBA64_LE : GST_VIDEO_FORMAT_BGRx;
  return planar_format({pixel.nb_components < 3, depth, pixel.log2_chroma_w, pixel.log2_chroma_h});
}

void copy_component(AVFrame& from, const GstVideoFrame& to, int c) {
  const AVPixFmtDescriptor& pixel = *LIBAV(av_pix_fmt_desc_get)(static_cast<AVPixelFormat>(from.format));
  const GstVideoFormatInfo& layout = *to.info.finfo;
  const unsigned spread_x = c == 0 ? 0 : pixel.log2_chroma_w - layout.w_sub[c];
  const unsigned spread_y = c == 0 ? 0 : pixel.log2_chroma_h - layout.h_sub[c];
  const unsigned widening = layout.depth[c] - pixel.comp[c].depth;
  const int width = GST_VIDEO_FRAME_COMP_WIDTH(&to, c);
  const int step = layout.pixel_stride[c];
  const bool same_rows = widening == 0 && spread_x == 0 && step == pixel.comp[c].step && step <= 2;
  const auto read_line = LIBAV(av_read_image_line);
  std::vector<std::uint16_t> values(GST_VIDEO_SUB_SCALE(spread_x, width));
  for (int y = 0; y < GST_VIDEO_FRAME_COMP_HEIGHT(&to, c); ++y) {
    std::uint8_t* row = GST_VIDEO_FRAME_COMP_DATA(&to, c) + std::ptrdiff_t{y} * GST_VIDEO_FRAME_COMP_STRIDE(&to, c);
    if (same_rows) {
      const int plane = pixel.comp[c].plane;
      std::memcpy(row, from.data[plane] + std::ptrdiff_t{y >> spread_y} * from.linesize[plane], width * step);
      continue;
    }
    read_line(values.data(), const_cast<const std::uint8_t**>(from.data), from.linesize, &pixel, 0, y >> spread_y, c,
              static_cast<int>(values.size()), 0);
    for (int x = 0; x < width; ++x, row += step) {
      const unsigned value = values[x >> spread_x] << widening;
      row[0] = value;
      if (layout.depth[c] > 8) row[1] = value >> 8;
    }
  }
}

struct DeepDecoder {
  GstVideoDecoder base;
  AVCodecContext* context;
  GstVideoCodecState* input;
};

DeepDecoder& deep(GstVideoDecoder* decoder) { return *reinterpret_cast<DeepDecoder*>(decoder); }

void follow_format(GstVideoDecoder* decoder, const AVFrame& picture) {
  const GstVideoFormat format = output_format(*LIBAV(av_pix_fmt_desc_get)(static_cast<AVPixelFormat>(picture.format)));
  g_autoptr(GstVideoCodecState) state = gst_video_decoder_get_output_state(decoder);
  if (state != nullptr && GST_VIDEO_INFO_FORMAT(&state->info) == format && state->info.width == picture.width &&
      state->info.height == picture.height) {
    return;
  }
  g_autoptr(GstVideoCodecState) fresh =
      gst_video_decoder_set_output_state(decoder, format, picture.width, picture.height, deep(decoder).input);
  if (picture.interlaced_frame != 0) {
    fresh->info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    GST_VIDEO_INFO_FIELD_ORDER(&fresh->info) =
        picture.top_field_first != 0 ? GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST : GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST;
  }
}

GstFlowReturn give_picture(GstVideoDecoder* decoder, AVFrame& picture) {
  g_autoptr(GstVideoCodecFrame) frame = gst_video_decoder_get_frame(decoder, static_cast<int>(picture.pts));
  if (frame == nullptr) return GST_FLOW_OK;
  follow_format(decoder, picture);
  if (const GstFlowReturn flow = gst_video_decoder_allocate_output_frame(decoder, frame); flow != GST_FLOW_OK) {
    return flow;
  }
  {
    g_autoptr(GstVideoCodecState) state = gst_video_decoder_get_output_state(decoder);
    gst::MappedFrame mapped{frame->output_buffer, state->info, GST_MAP_WRITE};
    const int components = GST_VIDEO_INFO_IS_GRAY(&state->info) ? 1 : 3;
    for (int c = 0; c < components; ++c) copy_component(picture, mapped.frame(), c);
  }
  return gst_video_decoder_finish_frame(decoder, g_steal_pointer(&frame));
}

// A null packet asks for all frames that the codec's threads still hold.
GstFlowReturn decode_packet(GstVideoDecoder* decoder, const AVPacket* packet) noexcept try {
  AVCodecContext* context = deep(decoder).context;
  if (context == nullptr) return packet == nullptr ? GST_FLOW_OK : GST_FLOW_NOT_NEGOTIATED;
  const AvPtr<AVFrame> picture{LIBAV(av_frame_alloc)()};
  GstFlowReturn flow = GST_FLOW_OK;
  bool damaged = LIBAV(avcodec_send_packet)(context, packet) < 0;
  for (int result = 0; flow == GST_FLOW_OK && result != AVERROR(EAGAIN) && result != AVERROR_EOF;) {
    result = LIBAV(avcodec_receive_frame)(context, picture.get());
    if (result == 0) flow = give_picture(decoder, *picture);
    damaged |= result < 0 && result != AVERROR(EAGAIN) && result != AVERROR_EOF;
  }
  if (damaged) GST_ELEMENT_WARNING(decoder, STREAM, DECODE, ("some frames are damaged"), (nullptr));
  if (packet == nullptr) LIBAV(avcodec_flush_buffers)(context);
  return flow;
} catch (const std::exception& error) {
  GST_ELEMENT_ERROR(decoder, STREAM, DECODE, ("%s", error.what()), (nullptr));
  return GST_FLOW_ERROR;
}

GstFlowReturn drain_codec(GstVideoDecoder* decoder) { return decode_packet(decoder, nullptr); }

GstFlowReturn take_coded_frame(GstVideoDecoder* decoder, GstVideoCodecFrame* frame) {
  const AvPtr<AVPacket> packet{LIBAV(av_packet_alloc)()};
  const bool made = LIBAV(av_new_packet)(packet.get(), static_cast<int>(gst_buffer_get_size(frame->input_buffer))) == 0;
  gst_buffer_extract(frame->input_buffer, 0, packet->data, packet->size);
  packet->pts = frame->system_frame_number;
  gst_video_codec_frame_unref(frame);
  if (!made) return GST_FLOW_ERROR;
  return packet->size > 0 ? decode_packet(decoder, packet.get()) : GST_FLOW_OK;
}

gboolean flush_codec(GstVideoDecoder* decoder) {
  if (deep(decoder).context != nullptr) LIBAV(avcodec_flush_buffers)(deep(decoder).context);
  return TRUE;
}

gboolean close_codec(GstVideoDecoder* decoder) {
  LIBAV(avcodec_free_context)(&deep(decoder).context);
  g_clear_pointer(&deep(decoder).input, gst_video_codec_state_unref);
  return TRUE;
}

gboolean open_codec(GstVideoDecoder* decoder, GstVideoCodecState* state) {
  drain_codec(decoder);
  close_codec(decoder);
  const bool ffv1 = gst_structure_has_name(gst_caps_get_structure(state->caps, 0), "video/x-ffv");
  AvPtr<AVCodecContext> context{
      LIBAV(avcodec_alloc_context3)(LIBAV(avcodec_find_decoder)(ffv1 ? AV_CODEC_ID_FFV1 : AV_CODEC_ID_HEVC))};
  context->width = state->info.width;
  context->height = state->info.height;
  context->thread_count = 0;
  context->opaque = decoder;  // for ConcealmentWatch
  if (state->codec_data != nullptr) {
    const gsize size = gst_buffer_get_size(state->codec_data);
    context->extradata = static_cast<std::uint8_t*>(LIBAV(av_mallocz)(size + AV_INPUT_BUFFER_PADDING_SIZE));
    context->extradata_size = static_cast<int>(gst_buffer_extract(state->codec_data, 0, context->extradata, size));
  }
  if (LIBAV(avcodec_open2)(context.get(), nullptr, nullptr) < 0) return FALSE;
  deep(decoder).context = context.release();
  deep(decoder).input = gst_video_codec_state_ref(state);
  return TRUE;
}

void init_deep_class(gpointer klass, gpointer) {
  auto* element = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(element, "Deep video decoder", "Codec/Decoder/Video",
                                        "Decodes FFV1 and grey H.265 of any depth", "The gst-rpca developers");
  const auto add_pad = [&](const char* name, GstPadDirection direction, const char* caps) {
    const gst::CapsPtr parsed{gst_caps_from_string(caps)};
    gst_element_class_add_pad_template(element, gst_pad_template_new(name, direction, GST_PAD_ALWAYS, parsed.get()));
  };
  add_pad("sink", GST_PAD_SINK, kCodedCaps);
  add_pad("src", GST_PAD_SRC, "video/x-raw");
  auto* decoder = GST_VIDEO_DECODER_CLASS(klass);
  decoder->set_format = open_codec;
  decoder->handle_frame = take_coded_frame;
  decoder->drain = decoder->finish = drain_codec;
  decoder->flush = flush_codec;
  decoder->stop = close_codec;
}

}  // namespace

void register_deep_decoder() {
  [[maybe_unused]] static const gboolean registered = gst_element_register(
      nullptr, kDeepDecoder, GST_RANK_PRIMARY + 1,
      g_type_register_static_simple(GST_TYPE_VIDEO_DECODER, "RpcaDeepDecoder", sizeof(GstVideoDecoderClass),
                                    init_deep_class, sizeof(DeepDecoder), nullptr, GTypeFlags{}));
}

}  // namespace rpca::cli
