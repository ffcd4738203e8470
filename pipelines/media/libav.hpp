#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavutil/pixdesc.h>
}

#include <memory>

// FFmpeg's codecs are called directly only for what gst-libav 1.22 has no pixel format for.
namespace rpca::cli {

struct AvReleaser {
  void operator()(AVCodecContext* context) const { avcodec_free_context(&context); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
};

template <class T>
using AvPtr = std::unique_ptr<T, AvReleaser>;

}  // namespace rpca::cli
