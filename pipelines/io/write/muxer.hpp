#pragma once

#include <string>

#include "io/frames/video_frame.hpp"

namespace rpca::io {

/// Packets into an open file. Its calls throw AvError.
class Muxer {
 public:
  /// `format` is FFmpeg's name for it.
  Muxer(int descriptor, const char* format);
  Muxer(const Muxer&) = delete;
  Muxer& operator=(const Muxer&) = delete;

  /// Opens `encoder` with `options`, and adds a stream for what it gives. Returns the stream's index.
  int add_stream(AVCodecContext& encoder, const std::string& options);
  int add_stream(const AVCodecParameters& codec, AVRational unit, AVRational rate);
  /// `options` are the format's own.
  void write_header(const std::string& options = {});
  [[nodiscard]] AVFormatContext& context() const { return *context_; }

  /// Empties the packet. Its stamps count in `unit`.
  void write(AVPacket& packet, int stream, AVRational unit);
  /// Writes what `encoder` has for `frame`, or all that it holds back if that is null. Packets that have no duration
  /// get `duration`.
  void encode(AVCodecContext& encoder, const AVFrame* frame, int stream, std::int64_t duration = 0);
  /// Hands the file all that a player needs of the packets so far.
  void flush();
  void write_trailer();

 private:
  int descriptor_;
  Owned<AVIOContext> bytes_;
  Owned<AVFormatContext> context_;
};

/// Not yet open. Throws std::runtime_error if FFmpeg was built without it.
[[nodiscard]] Owned<AVCodecContext> new_encoder(const char* name);

}  // namespace rpca::io
