#include "plugins/orientation.hpp"

#include <array>
#include <cstdint>
#include <opencv2/core.hpp>

namespace rpca::gst {

GstVideoOrientationMethod tiff_orientation(unsigned tag) {
  constexpr std::array kMethods{GST_VIDEO_ORIENTATION_IDENTITY, GST_VIDEO_ORIENTATION_HORIZ, GST_VIDEO_ORIENTATION_180,
                                GST_VIDEO_ORIENTATION_VERT,     GST_VIDEO_ORIENTATION_UL_LR, GST_VIDEO_ORIENTATION_90R,
                                GST_VIDEO_ORIENTATION_UR_LL,    GST_VIDEO_ORIENTATION_90L};
  return kMethods[tag >= 1 && tag <= kMethods.size() ? tag - 1 : 0];
}

// Exif is a small TIFF file, and the orientation is a tag in its first directory.
GstVideoOrientationMethod exif_orientation(std::string_view bytes) {
  constexpr std::string_view kSignature{"Exif\0\0", 6};
  constexpr unsigned kOrientation = 0x112;
  constexpr std::size_t kEntryBytes = 12;
  const std::size_t start = bytes.find(kSignature);
  if (start == std::string_view::npos) return GST_VIDEO_ORIENTATION_IDENTITY;
  const std::string_view tiff = bytes.substr(start + kSignature.size());
  const auto number = [&](std::size_t at, std::size_t count) {
    unsigned value = 0;
    for (std::size_t i = 0; i < count && at + count <= tiff.size(); ++i) {
      value = value << 8 | static_cast<std::uint8_t>(tiff[at + (tiff[0] == 'M' ? i : count - 1 - i)]);
    }
    return value;
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t entry = 0; entry < number(directory, 2); ++entry) {
    const std::size_t at = directory + 2 + entry * kEntryBytes;
    if (number(at, 2) == kOrientation) return tiff_orientation(number(at + 8, 2));
  }
  return GST_VIDEO_ORIENTATION_IDENTITY;
}

bool transposes(GstVideoOrientationMethod method) {
  return method == GST_VIDEO_ORIENTATION_90R || method == GST_VIDEO_ORIENTATION_90L ||
         method == GST_VIDEO_ORIENTATION_UL_LR || method == GST_VIDEO_ORIENTATION_UR_LL;
}

cv::Mat turned(const cv::Mat& pixels, GstVideoOrientationMethod method) {
  const bool half_turn = method == GST_VIDEO_ORIENTATION_180 || method == GST_VIDEO_ORIENTATION_UR_LL;
  const bool mirror = half_turn || method == GST_VIDEO_ORIENTATION_HORIZ || method == GST_VIDEO_ORIENTATION_90R;
  const bool invert = half_turn || method == GST_VIDEO_ORIENTATION_VERT || method == GST_VIDEO_ORIENTATION_90L;
  cv::Mat result;
  if (transposes(method)) cv::transpose(pixels, result);
  if (mirror || invert) cv::flip(result.empty() ? pixels : result, result, mirror && invert ? -1 : mirror ? 1 : 0);
  return result.empty() ? pixels : result;
}

}  // namespace rpca::gst
