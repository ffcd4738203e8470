#pragma once

#include "io/write/file_kinds.hpp"
#include "io/write/muxer.hpp"

namespace rpca::io {

/// An output's frames, converted and encoded.
class VideoTrack {
 public:
  VideoTrack(Muxer& muxer, const FileKind& kind, Content content, const FrameInfo& source);

  void write(const VideoFrame& frame);
  void finish();

  [[nodiscard]] const FrameInfo& info() const { return info_; }

 private:
  void describe();
  [[nodiscard]] Owned<AVFrame> prepare(const VideoFrame& frame) const;

  Muxer& muxer_;
  FrameInfo info_;
  Owned<AVCodecContext> encoder_;
  AVPixelFormat opaque_ = AV_PIX_FMT_NONE;  // the encoder's, but for alpha
  Content content_;
  bool is_mask_;  // then the encoder only describes the stream
  bool counts_frames_;
  int stream_ = 0;
  std::int64_t stamp_ = -1;
  std::int64_t duration_ = 0;
};

}  // namespace rpca::io
