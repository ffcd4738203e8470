#include "images/codecs.hpp"

#include <algorithm>
#include <climits>

#include "rpca/format.hpp"

namespace rpca::cli {

cv::Mat new_image(std::int64_t width, std::int64_t height, int type) {
  const auto side = [](std::int64_t length) { return static_cast<int>(std::min<std::int64_t>(length, INT_MAX)); };
  validate(VideoFormat{&pixel_format("GRAY8"), side(width), side(height)});
  return {cv::Size{side(width), side(height)}, type};
}

}  // namespace rpca::cli
