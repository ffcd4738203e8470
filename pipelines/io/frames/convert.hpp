#pragma once

#include <bit>
#include <opencv2/core/mat.hpp>

#include "io/frames/video_frame.hpp"

namespace rpca::io {

/// `frame` in another pixel format, size, range or matrix; `frame` itself if it needs none of that.
[[nodiscard]] VideoFrame convert(const VideoFrame& frame, const FrameInfo& info);

/// What a decoder gave, in the nearest of pixel_formats(). Throws std::invalid_argument for a size past the limits.
[[nodiscard]] VideoFrame from_decoded(Owned<AVFrame> decoded);

/// RGB48 as Y444_16LE, in the range and matrix of `like`, which is YUV.
[[nodiscard]] VideoFrame from_deep_rgb(const AVFrame& rgb, const FrameInfo& like);

/// `frame` in its own pixel format, or in any grey or RGB one.
[[nodiscard]] Owned<AVFrame> to_pixel_format(const VideoFrame& frame, AVPixelFormat pixel);
/// Grey or RGB as a picture file holds such frames: 8 bits a value if they have that, and 16 otherwise.
[[nodiscard]] AVPixelFormat image_pixel_format(const FrameInfo& info, std::endian order = std::endian::native);

/// One plane of `frame`, as a matrix over the same pixels.
[[nodiscard]] cv::Mat plane_of(const AVFrame& frame, int plane = 0);

}  // namespace rpca::io
