#pragma once

#include <gst/video/video.h>

#include "media/picture.hpp"

namespace cv {
class Mat;
}

namespace rpca::cli {

/// `picture` in another pixel format, size, range or matrix; `picture` itself if it needs none of that.
/// A side that grows by one pixel, as from odd to even, is padded instead of scaled.
/// Exact to rounding, where GStreamer's converter darkens 8-bit YUV by about three levels on the way to RGB.
[[nodiscard]] Picture convert(const Picture& picture, const GstVideoInfo& info);

/// Converts and scales `picture` into a part of `canvas`, whose edges must fall on whole chroma samples.
void draw(const Picture& picture, Picture& canvas, const GstVideoRectangle& part);

/// `picture` rotated or mirrored.
[[nodiscard]] Picture turn(const Picture& picture, GstVideoOrientationMethod method);

/// Grey or RGB, with 8 bits a value if `picture` has that and 16 otherwise.
[[nodiscard]] cv::Mat to_image(const Picture& picture);

/// The reverse of to_image(). 16-bit RGB becomes 16-bit YUV, the deepest colour that the engine takes.
[[nodiscard]] Picture from_image(const cv::Mat& image);

}  // namespace rpca::cli
