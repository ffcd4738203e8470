#pragma once

#include <memory>

#include "media/picture.hpp"
#include "plugins/handles.hpp"

namespace rpca::cli {

/// FFmpeg's lossless encoder, called directly because gst-libav 1.22 gives it at most 12 bits of colour.
/// Its calls throw std::runtime_error.
class Ffv1Encoder {
 public:
  /// `info` is in BGRx or in a planar_format().
  explicit Ffv1Encoder(const GstVideoInfo& info);
  Ffv1Encoder(const Ffv1Encoder&) = delete;
  Ffv1Encoder& operator=(const Ffv1Encoder&) = delete;
  ~Ffv1Encoder();

  /// What a decoder needs before the first frame. Null if it needs nothing.
  [[nodiscard]] gst::BufferPtr codec_data() const;

  /// One key frame.
  [[nodiscard]] gst::BufferPtr encode(const Picture& picture);

 private:
  struct Codec;
  std::unique_ptr<Codec> codec_;
};

}  // namespace rpca::cli
