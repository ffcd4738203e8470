#pragma once

#include <gst/video/video.h>

#include "plugins/handles.hpp"
#include "rpca/format.hpp"
#include "rpca/frame.hpp"

// Between GStreamer's descriptions of video and the library's.
namespace rpca::gst {

/// Full range with a known matrix. GStreamer's converter garbles grey that has none.
inline constexpr const char* kGreyColorimetry = "1:4:0:0";

[[nodiscard]] GstVideoFormat gst_format(const PixelFormat& pixel);

/// Raw video of any size and rate in one of pixel_formats().
[[nodiscard]] CapsPtr supported_caps();

/// Throws std::invalid_argument for caps that do not describe raw video.
[[nodiscard]] GstVideoInfo parse_caps(const GstCaps* caps);

/// Throws std::invalid_argument for a pixel format or a size that the engine does not take.
[[nodiscard]] VideoFormat video_format(const GstVideoInfo& info);

/// A buffer's pixels with their real strides, and always the size in `info`. The buffer must outlive this.
class MappedFrame {
 public:
  /// Throws std::runtime_error if the buffer cannot be mapped, as when it is smaller than `info` says.
  MappedFrame(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags flags);
  MappedFrame(const MappedFrame&) = delete;
  MappedFrame& operator=(const MappedFrame&) = delete;
  ~MappedFrame();

  [[nodiscard]] FrameView view() const;
  [[nodiscard]] GstVideoFrame& frame() { return frame_; }

 private:
  GstVideoFrame frame_{};
};

/// Gives `to` the timestamps, flags and metas of `from`, except for metas that describe or pin its memory.
void copy_metadata(GstBuffer* from, GstBuffer* to);

/// An active pool without a limit, whose frames have the default strides.
[[nodiscard]] PoolPtr make_pool(GstCaps* caps, const GstVideoInfo& info);

}  // namespace rpca::gst
