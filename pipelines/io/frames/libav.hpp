#pragma once

// FFmpeg's handles and errors, and every difference between its versions from 5.1 on.
extern "C" {
#include <libavcodec/avcodec.h>
#include <libavcodec/bsf.h>
#include <libavdevice/avdevice.h>
#include <libavformat/avformat.h>
#include <libavutil/audio_fifo.h>
#include <libavutil/cpu.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswresample/swresample.h>
#include <libswscale/swscale.h>
}

#include <array>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>

#include "io/frames/ffmpeg_log.hpp"

namespace rpca::io {

struct AvFree {
  void operator()(AVAudioFifo* fifo) const { av_audio_fifo_free(fifo); }
  void operator()(AVBSFContext* filter) const { av_bsf_free(&filter); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVCodecParameters* parameters) const { avcodec_parameters_free(&parameters); }
  void operator()(AVFormatContext* muxer) const { avformat_free_context(muxer); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(SwrContext* resampler) const { swr_free(&resampler); }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
  void operator()(AVIOContext* bytes) const {
    av_free(bytes->buffer);
    avio_context_free(&bytes);
  }
};

template <class T>
using Owned = std::unique_ptr<T, AvFree>;

template <class T>
[[nodiscard]] Owned<T> own(T* allocated) {
  if (allocated == nullptr) throw std::bad_alloc{};
  return Owned<T>{allocated};
}

[[nodiscard]] inline std::string av_error_text(int code) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(code, text.data(), text.size());
  return text.data();
}

/// The text is one of FFmpeg's fixed ones, so it holds no address.
struct AvError : std::runtime_error {
  explicit AvError(int error) : std::runtime_error{av_error_text(error)}, code{error} {}
  int code;
};

inline int check(int result) {
  if (result < 0) throw AvError{result};
  return result;
}

/// Options for one call, from "name=value name=value".
class AvOptions {
 public:
  explicit AvOptions(const std::string& text) { check(av_dict_parse_string(&entries_, text.c_str(), "=", " ", 0)); }
  AvOptions(const AvOptions&) = delete;
  AvOptions& operator=(const AvOptions&) = delete;
  ~AvOptions() { av_dict_free(&entries_); }

  [[nodiscard]] AVDictionary** get() { return &entries_; }

 private:
  AVDictionary* entries_ = nullptr;
};

[[nodiscard]] inline Owned<AVCodecParameters> copy_of(const AVCodecParameters& codec) {
  Owned<AVCodecParameters> copy = own(avcodec_parameters_alloc());
  check(avcodec_parameters_copy(copy.get(), &codec));
  return copy;
}

/// How a player is to turn the picture. All 0 if nothing is stated.
using DisplayMatrix = std::array<std::int32_t, 9>;

/// NaN for a missing stamp.
[[nodiscard]] inline double to_seconds(std::int64_t stamp, AVRational unit) {
  return stamp == AV_NOPTS_VALUE ? std::numeric_limits<double>::quiet_NaN() : static_cast<double>(stamp) * av_q2d(unit);
}

[[nodiscard]] inline AVRational to_fraction(double rate) { return av_d2q(rate, 1'001'000); }

/// A byte stream that calls `read`, `write` and `seek`, any of which may be null, with `opaque`.
[[nodiscard]] inline Owned<AVIOContext> byte_stream(void* opaque, auto read, auto write, auto seek) {
  constexpr int kBufferBytes = 1 << 16;
  auto* buffer = static_cast<std::uint8_t*>(av_malloc(kBufferBytes));
  if (buffer == nullptr) throw std::bad_alloc{};
  return own(avio_alloc_context(buffer, kBufferBytes, read == nullptr ? 1 : 0, opaque, read, write, seek));
}

#if LIBAVFORMAT_VERSION_MAJOR >= 61

using BytesToWrite = const std::uint8_t*;

inline std::int64_t duration_of(const AVFrame& frame) { return frame.duration; }
inline bool is_interlaced(const AVFrame& frame) { return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0; }
inline bool is_top_first(const AVFrame& frame) { return (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0; }
inline void set_interlaced(AVFrame& frame, bool top_first) {
  frame.flags |= AV_FRAME_FLAG_INTERLACED | (top_first ? AV_FRAME_FLAG_TOP_FIELD_FIRST : 0);
}
inline const std::uint8_t* display_matrix(const AVStream& stream) {
  const AVCodecParameters& codec = *stream.codecpar;
  const auto* data =
      av_packet_side_data_get(codec.coded_side_data, codec.nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  return data != nullptr ? data->data : nullptr;
}
inline std::uint8_t* new_display_matrix(AVStream& stream) {
  AVCodecParameters& codec = *stream.codecpar;
  const auto* data = av_packet_side_data_new(&codec.coded_side_data, &codec.nb_coded_side_data,
                                             AV_PKT_DATA_DISPLAYMATRIX, sizeof(DisplayMatrix), 0);
  return data != nullptr ? data->data : nullptr;
}
/// The frame that comes of the packet will tell this number.
inline void number_packet(AVCodecContext& /*decoder*/, AVPacket& packet, std::int64_t number) {
  packet.opaque = reinterpret_cast<void*>(static_cast<std::intptr_t>(number));
}
inline std::int64_t packet_number(const AVFrame& frame) { return reinterpret_cast<std::intptr_t>(frame.opaque); }
inline void set_packet_number(AVFrame& frame, std::int64_t number) {
  frame.opaque = reinterpret_cast<void*>(static_cast<std::intptr_t>(number));
}
constexpr int kPassesNumbersOn = AV_CODEC_FLAG_COPY_OPAQUE;
/// Whether each video stream is only a tile of a photo.
inline bool is_tiled(const AVFormatContext& file) {
  return file.nb_stream_groups > 0 && file.stream_groups[0]->type == AV_STREAM_GROUP_PARAMS_TILE_GRID;
}

#else

using BytesToWrite = std::uint8_t*;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // FFmpeg 6 has both the old names and the new
inline std::int64_t duration_of(const AVFrame& frame) { return frame.pkt_duration; }
inline bool is_interlaced(const AVFrame& frame) { return frame.interlaced_frame != 0; }
inline bool is_top_first(const AVFrame& frame) { return frame.top_field_first != 0; }
inline void set_interlaced(AVFrame& frame, bool top_first) {
  frame.interlaced_frame = 1;
  frame.top_field_first = top_first ? 1 : 0;
}
inline const std::uint8_t* display_matrix(const AVStream& stream) {
  return av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
}
inline std::uint8_t* new_display_matrix(AVStream& stream) {
  return av_stream_new_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, sizeof(DisplayMatrix));
}
inline void number_packet(AVCodecContext& decoder, AVPacket& /*packet*/, std::int64_t number) {
  decoder.reordered_opaque = number;
}
inline std::int64_t packet_number(const AVFrame& frame) { return frame.reordered_opaque; }
inline void set_packet_number(AVFrame& frame, std::int64_t number) { frame.reordered_opaque = number; }
constexpr int kPassesNumbersOn = 0;
#pragma GCC diagnostic pop
inline bool is_tiled(const AVFormatContext& /*file*/) { return false; }

#endif

[[nodiscard]] inline DisplayMatrix display_matrix_of(const AVStream& stream) {
  DisplayMatrix matrix{};
  if (const std::uint8_t* stated = display_matrix(stream)) std::memcpy(matrix.data(), stated, sizeof matrix);
  return matrix;
}

inline void set_display_matrix(AVStream& stream, const DisplayMatrix& matrix) {
  if (matrix == DisplayMatrix{}) return;
  std::uint8_t* room = new_display_matrix(stream);
  if (room == nullptr) throw std::bad_alloc{};
  std::memcpy(room, matrix.data(), sizeof matrix);
}

}  // namespace rpca::io
