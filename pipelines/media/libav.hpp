#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavutil/pixdesc.h>
}

#include <memory>

// FFmpeg's codecs are called directly only for what gst-libav 1.22 has no pixel format for.
namespace rpca::cli {

/// Loads libavcodec on the first call. Linking it would cost every job 20 ms and 12 MB, those without video too.
/// Without it the program ends, as it would at its start if it were linked: the callers are C callbacks.
[[nodiscard]] void* libav_symbol(const char* name);

#define LIBAV(function) (reinterpret_cast<decltype(&(function))>(libav_symbol(#function)))

struct AvReleaser {
  void operator()(AVCodecContext* context) const { LIBAV(avcodec_free_context)(&context); }
  void operator()(AVFrame* frame) const { LIBAV(av_frame_free)(&frame); }
  void operator()(AVPacket* packet) const { LIBAV(av_packet_free)(&packet); }
};

template <class T>
using AvPtr = std::unique_ptr<T, AvReleaser>;

}  // namespace rpca::cli
