#include "support/planes.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace rpca::test {
namespace {

const cv::Matx33f kRgbFromYuv{1, 0, 1.402F, 1, -0.344136F, -0.714136F, 1, 1.772F, 0};

/// A stored value is `level * scale + offset`.
struct Coding {
  float scale;
  float offset;
};

Coding coding(const VideoFormat& format, int component) {
  const auto unit = static_cast<float>(1 << (format.pixel->bits - 8));
  const float full = (256 * unit - 1) / 255;
  if (format.pixel->model != ColourModel::kYuv) return {full, 0};
  if (component > 0) return {format.full_range ? full : unit * 224 / 255, 128 * unit};
  return format.full_range ? Coding{full, 0} : Coding{unit * 219 / 255, 16 * unit};
}

cv::Size stored_size(const VideoFormat& format, const Component& component) {
  return {((format.width - 1) >> component.shift_x) + 1, ((format.height - 1) >> component.shift_y) + 1};
}

Planes mix(const Planes& planes, const cv::Matx33f& matrix) {
  Planes mixed;
  for (int i = 0; i < 3; ++i) {
    cv::addWeighted(planes[0], matrix(i, 0), planes[1], matrix(i, 1), 0, mixed[i]);
    cv::scaleAdd(planes[2], matrix(i, 2), mixed[i], mixed[i]);
  }
  return mixed;
}

template <class Element>
void store(const cv::Mat1f& levels, const VideoFormat& format, int index, FrameView frame) {
  const Component component = format.pixel->components[index];
  const auto [scale, offset] = coding(format, index);
  cv::Mat_<Element> values;
  levels.convertTo(values, values.type(), scale, offset);
  cv::min(values, (1 << format.pixel->bits) - 1, values);
  for (int y = 0; y < values.rows; ++y) {
    const Element* from = values[y];
    Element* to = reinterpret_cast<Element*>(frame.row(component.plane, y)) + component.offset;
    for (int x = 0, width = values.cols; x < width; ++x) to[x * component.step] = from[x];
  }
}

template <class Element>
cv::Mat1f load(const Frame& frame, int index) {
  const Component component = frame.format().pixel->components[index];
  const auto [scale, offset] = coding(frame.format(), index);
  const float inverse = 1 / scale;
  cv::Mat1f levels(stored_size(frame.format(), component));
  for (int y = 0; y < levels.rows; ++y) {
    const Element* from = reinterpret_cast<const Element*>(frame.view().row(component.plane, y)) + component.offset;
    float* to = levels[y];
    for (int x = 0, width = levels.cols; x < width; ++x) to[x] = (from[x * component.step] - offset) * inverse;
  }
  return levels;
}

cv::Mat1f resized(const cv::Mat1f& plane, cv::Size size) {
  if (plane.size() == size) return plane;
  cv::Mat1f result;
  cv::resize(plane, result, size, 0, 0, size.width > plane.cols ? cv::INTER_NEAREST : cv::INTER_LINEAR);
  return result;
}

}  // namespace

Frame pack(const Planes& planes, const VideoFormat& format) {
  const PixelFormat& pixel = *format.pixel;
  const Planes components = pixel.model == ColourModel::kRgb ? mix(planes, kRgbFromYuv) : planes;
  Frame frame{format};
  if (pixel.filler >= 0) {
    for (int y = 0; y < format.height; ++y) std::fill_n(frame.view().row(0, y), format.plane_row_bytes(0), 255);
  }
  for (int i = 0; i < pixel.component_count(); ++i) {
    const cv::Mat1f levels = resized(components[i], stored_size(format, pixel.components[i]));
    (pixel.element_bytes() == 1 ? store<std::uint8_t> : store<std::uint16_t>)(levels, format, i, frame.view());
  }
  return frame;
}

Planes unpack(const Frame& frame) {
  const PixelFormat& pixel = *frame.format().pixel;
  const cv::Size size{frame.format().width, frame.format().height};
  const auto load_component = pixel.element_bytes() == 1 ? load<std::uint8_t> : load<std::uint16_t>;
  Planes planes;
  for (int i = 0; i < 3; ++i) {
    planes[i] = i < pixel.component_count() ? resized(load_component(frame, i), size) : cv::Mat1f(size, 0.F);
  }
  return pixel.model == ColourModel::kRgb ? mix(planes, kRgbFromYuv.inv()) : planes;
}

cv::Mat3b to_bgr(const Frame& frame) {
  return as_mat(pack(unpack(frame), {&pixel_format("BGR"), frame.format().width, frame.format().height, true})).clone();
}

cv::Mat as_mat(const VideoFormat& format, ConstFrameView pixels) {
  CV_Assert(format.pixel->bits == 8);
  return {format.height, format.width, CV_8UC(format.pixel->components[0].step),
          const_cast<std::uint8_t*>(pixels.planes[0]), static_cast<std::size_t>(pixels.strides[0])};
}

Frame to_frame(const cv::Mat& picture) {
  return {{&pixel_format(picture.channels() == 1 ? "GRAY8" : "BGR"), picture.cols, picture.rows, true},
          {{picture.data}, {static_cast<std::ptrdiff_t>(picture.step)}}};
}

void add_sensor_noise(Planes& planes, double level, cv::RNG& random) {
  // Each row takes a random stretch of one table, which is many times quicker than drawing every value.
  static const cv::Mat1f table = [] {
    cv::Mat1f values(1, 8 * kMaxSide);
    cv::RNG{1}.fill(values, cv::RNG::NORMAL, 0, 1);
    return values;
  }();
  for (int i = 0; i < 3; ++i) {
    const auto scale = static_cast<float>(i == 0 ? level : level / 2);
    const int width = planes[i].cols;
    for (int y = 0; y < planes[i].rows; ++y) {
      const float* noise = table[0] + random.uniform(0, table.cols - width);
      float* row = planes[i][y];
      for (int x = 0; x < width; ++x) row[x] += scale * noise[x];
    }
  }
}

}  // namespace rpca::test
