#pragma once

#include <gst/video/video.h>

#include "media/picture.hpp"

namespace rpca::cli {

/// `picture` in another pixel format, size, range or matrix; `picture` itself if it needs none of that.
/// Exact to rounding, where GStreamer's converter darkens 8-bit YUV by about three levels on the way to RGB.
[[nodiscard]] Picture convert(const Picture& picture, const GstVideoInfo& info);

/// Converts and scales `picture` into a part of `canvas`, whose edges must fall on whole chroma samples.
void draw(const Picture& picture, Picture& canvas, const GstVideoRectangle& part);

/// `picture` rotated or mirrored.
[[nodiscard]] Picture turn(const Picture& picture, GstVideoOrientationMethod method);

/// `info` with another pixel format or size. Range and matrix stay where they still apply.
[[nodiscard]] GstVideoInfo reformat(const GstVideoInfo& info, GstVideoFormat format, int width, int height);
[[nodiscard]] GstVideoInfo reformat(const GstVideoInfo& info, GstVideoFormat format);

}  // namespace rpca::cli
