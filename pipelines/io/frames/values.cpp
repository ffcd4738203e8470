#include "io/frames/values.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <span>

#include "io/frames/convert.hpp"

namespace rpca::io {
namespace {

constexpr double kTopLevel = 65535;

cv::Mat as_floats(const cv::Mat& values) {
  cv::Mat floats = values;
  if (values.depth() != CV_32F) values.convertTo(floats, CV_32F);
  return floats;
}

}  // namespace

void ScaleFinder::add(const cv::Mat1f& values) {
  constexpr std::size_t kKeptOfEach = 4096;
  const std::size_t step = (values.total() / kKeptOfEach) | 1U;
  std::size_t count = 0;
  for (int y = 0; y < values.rows; ++y) {
    for (const float value : std::span{values[y], static_cast<std::size_t>(values.cols)}) {
      if (!std::isfinite(value)) continue;
      least_ = std::min(least_, value);
      greatest_ = std::max(greatest_, value);
      if (count++ % step == 0) some_.push_back(value);
    }
  }
}

ValueScale ScaleFinder::scale() {
  if (some_.empty()) return {};
  constexpr std::size_t kTail = 100;  // one value in this many, at each end
  constexpr double kFurthest = 8;     // in spans of the rest
  std::ranges::sort(some_);
  const double low = some_[some_.size() / kTail];
  const double high = some_[some_.size() - 1 - some_.size() / kTail];
  const double reach = high > low ? kFurthest * (high - low) : std::numeric_limits<double>::infinity();
  const double least = std::max<double>(least_, low - reach);
  const double greatest = std::min<double>(greatest_, high + reach);
  const double span = greatest > least ? greatest - least : std::max(std::abs(least), 1.0);
  // With a power of two, whole numbers that fit stay exact.
  const double step = std::exp2(std::ceil(std::log2(2 * span / kTopLevel)));
  // The engine takes level 0 for black and is less sensitive far above it, so nearly all the room is at the top.
  constexpr double kRoomBelow = 1.0 / 16;
  return {.offset = step * std::floor((least - kRoomBelow * span) / step), .step = step};
}

VideoFrame from_values(const cv::Mat1f& values, const ValueScale& scale) {
  FrameInfo info{{&pixel_format("GRAY16_LE"), values.cols, values.rows, true}};
  info.scale = scale;
  VideoFrame frame{info};
  cv::Mat1w levels = plane_of(frame.av());
  // Level 0 is spared, so that it can mean black in a foreground.
  for (int y = 0; y < values.rows; ++y) {
    std::transform(values[y], values[y] + values.cols, levels[y], [&](double value) {
      const double level = std::isnan(value) ? kTopLevel / 4 : (value - scale.offset) / scale.step;
      return static_cast<std::uint16_t>(cvRound(std::clamp(level, 1.0, kTopLevel)));
    });
  }
  frame.exact = std::make_shared<const cv::Mat>(values);
  return frame;
}

cv::Mat values_of(const VideoFrame& frame) {
  if (frame.exact) return *frame.exact;
  const std::optional<ValueScale>& scale = frame.info().scale;
  if (!scale) return plane_of(*to_pixel_format(frame, image_pixel_format(frame.info()))).clone();
  cv::Mat values;
  plane_of(frame.av()).convertTo(values, CV_32F, scale->step, scale->offset);
  return values;
}

void set_exact_residual(VideoFrame& residual, const VideoFrame& original, const VideoFrame& background) {
  residual.exact = std::make_shared<const cv::Mat>(as_floats(values_of(original)) - as_floats(values_of(background)));
}

void set_exact_foreground(VideoFrame& foreground, const VideoFrame& original) {
  const cv::Mat values = values_of(original);
  cv::Mat shown = cv::Mat::zeros(values.size(), values.type());
  values.copyTo(shown, plane_of(foreground.av()) != 0);
  foreground.exact = std::make_shared<const cv::Mat>(shown);
}

}  // namespace rpca::io
