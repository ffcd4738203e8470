#pragma once

#include <gst/video/video.h>

#include <opencv2/core/mat.hpp>
#include <string_view>

namespace rpca::gst {

/// From the orientation tag of TIFF and Exif, 1 to 8.
[[nodiscard]] GstVideoOrientationMethod tiff_orientation(unsigned tag);

/// From the first Exif block in `bytes`. Upright if there is none.
[[nodiscard]] GstVideoOrientationMethod exif_orientation(std::string_view bytes);

/// Whether width and height trade places.
[[nodiscard]] bool transposes(GstVideoOrientationMethod method);

/// `pixels` rotated or mirrored.
[[nodiscard]] cv::Mat turned(const cv::Mat& pixels, GstVideoOrientationMethod method);

}  // namespace rpca::gst
