#pragma once

#include <gst/video/video.h>

#include <cstdint>
#include <memory>

#include "rpca/format.hpp"
#include "rpca/frame.hpp"

namespace rpca::cli {

/// Initialises GStreamer on the first call. Whatever needs it calls this, so jobs without video never pay for it.
void start_gstreamer();

/// Progressive video with square pixels and the usual colorimetry for its size, at 25 frames a second.
[[nodiscard]] GstVideoInfo video_info(const VideoFormat& format);

/// A mapped frame in one of pixel_formats(), with all that is known about how to show it. Copies share the pixels.
class Picture {
 public:
  /// New pixels, not cleared.
  explicit Picture(const GstVideoInfo& info);
  /// Keeps a reference to `buffer`. The pixels are read-only.
  Picture(const GstVideoInfo& info, GstBuffer* buffer);

  [[nodiscard]] const VideoFormat& format() const;
  [[nodiscard]] const GstVideoInfo& info() const;
  [[nodiscard]] GstBuffer* buffer() const;
  [[nodiscard]] ConstFrameView view() const;
  /// For filling a new picture.
  [[nodiscard]] FrameView pixels();

  /// A new picture, not cleared, with this one's place in the stream.
  [[nodiscard]] Picture sibling(const GstVideoInfo& info) const;
  /// The same with pixels of its own, for keeping while a decoder or camera wants its buffer back.
  [[nodiscard]] Picture clone() const;

  double time = 0;           ///< seconds since the input's first frame; always rising
  double duration = 0;       ///< seconds; above 0
  std::int64_t number = -1;  ///< the number in its file's name, if it is one of a numbered sequence

 private:
  struct Mapping;
  std::shared_ptr<Mapping> mapping_;
};

/// `info` with another pixel format or size. Range and matrix stay where they still apply.
[[nodiscard]] GstVideoInfo reformat(const GstVideoInfo& info, GstVideoFormat format, int width, int height);
[[nodiscard]] GstVideoInfo reformat(const GstVideoInfo& info, GstVideoFormat format);

struct Sampling {
  bool grey = false;
  int bits = 8;
  unsigned shift_x = 0;  ///< log2 of the chroma's subsampling
  unsigned shift_y = 0;
};

/// The smallest planar YUV or grey format of pixel_formats() that has this depth and chroma detail.
[[nodiscard]] GstVideoFormat planar_format(const Sampling& sampling);
[[nodiscard]] GstVideoFormat planar_format(const GstVideoInfo& info);

/// Describes the mask that belongs to frames like `info`.
[[nodiscard]] GstVideoInfo mask_info(const GstVideoInfo& info);

}  // namespace rpca::cli
