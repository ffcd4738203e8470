#pragma once

#include <string>

#include "io/frames/video_frame.hpp"

namespace rpca::io {

/// For a Decoder's options. 0 is one for each core.
[[nodiscard]] inline std::string thread_option(int threads) { return "threads=" + std::to_string(threads); }

/// Whether the decoder has made up parts of it.
[[nodiscard]] inline bool is_patched(const AVFrame& frame) {
  return frame.decode_error_flags != 0 || (frame.flags & AV_FRAME_FLAG_CORRUPT) != 0;
}

/// Packets in, frames out. It goes on past what it cannot decode.
class Decoder {
 public:
  /// Stamps count in `unit`. Throws std::runtime_error if FFmpeg lacks the codec.
  Decoder(const AVCodecParameters& codec, AVRational unit, const std::string& options = {});

  /// Null ends the stream. Take all frames before the next call. packet_number() of its frame will be `number`.
  void send(const AVPacket* packet, std::int64_t number = 0);
  /// Null if it needs another packet, or has ended.
  [[nodiscard]] Owned<AVFrame> receive();
  /// What receive() gave for a video, in the format that the engine is to get.
  [[nodiscard]] VideoFrame to_video_frame(Owned<AVFrame> decoded) const;
  /// Forgets all packets so far, and the end.
  void flush() { avcodec_flush_buffers(context_.get()); }

  [[nodiscard]] const AVCodecContext& context() const { return *context_; }

  bool objected = false;  ///< set when it refuses a packet or patches a frame

 private:
  Owned<AVCodecContext> context_;
};

}  // namespace rpca::io
