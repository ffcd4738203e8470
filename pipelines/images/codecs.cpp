#include "images/codecs.hpp"

#include <algorithm>
#include <array>
#include <climits>

#include "rpca/format.hpp"

namespace rpca::cli {

cv::Mat new_image(std::int64_t width, std::int64_t height, int type) {
  const auto side = [](std::int64_t length) { return static_cast<int>(std::min<std::int64_t>(length, INT_MAX)); };
  validate(VideoFormat{&pixel_format("GRAY8"), side(width), side(height)});
  return {cv::Size{side(width), side(height)}, type};
}

GstVideoOrientationMethod exif_orientation(unsigned tag) {
  constexpr std::array kMethods{GST_VIDEO_ORIENTATION_IDENTITY, GST_VIDEO_ORIENTATION_HORIZ, GST_VIDEO_ORIENTATION_180,
                                GST_VIDEO_ORIENTATION_VERT,     GST_VIDEO_ORIENTATION_UL_LR, GST_VIDEO_ORIENTATION_90R,
                                GST_VIDEO_ORIENTATION_UR_LL,    GST_VIDEO_ORIENTATION_90L};
  return kMethods[tag >= 1 && tag <= kMethods.size() ? tag - 1 : 0];
}

}  // namespace rpca::cli
