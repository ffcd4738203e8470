#include "media/convert.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "plugins/orientation.hpp"

namespace rpca::cli {
namespace {

using Planes = std::vector<cv::Mat>;

/// Takes the three stored values of a pixel, and a 1, to three others.
using Affine = cv::Matx44d;

// One component of a picture, as a channel of a matrix that lies over the picture's own pixels.
struct Channel {
  cv::Mat pixels;
  int index = 0;
};

Channel channel_of(const Picture& picture, int component) {
  const PixelFormat& pixel = *picture.format().pixel;
  const Component& c = pixel.components[component];
  const int type = CV_MAKETYPE(pixel.bits > 8 ? CV_16U : CV_8U, c.step);
  const GstVideoInfo& info = picture.info();
  const ConstFrameView view = picture.view();
  return {cv::Mat(GST_VIDEO_INFO_COMP_HEIGHT(&info, component), GST_VIDEO_INFO_COMP_WIDTH(&info, component), type,
                  const_cast<std::uint8_t*>(view.planes[c.plane]), view.strides[c.plane]),
          c.offset};
}

Planes planes_of(const Picture& picture) {
  Planes planes;
  for (int c = 0; c < picture.format().pixel->component_count(); ++c) {
    const Channel channel = channel_of(picture, c);
    planes.push_back(channel.pixels.channels() == 1 ? channel.pixels : cv::Mat{});
    if (planes.back().empty()) cv::extractChannel(channel.pixels, planes.back(), channel.index);
  }
  return planes;
}

// From stored values to R, G and B in 0..1. Grey counts as full-range YUV with no chroma, and takes its weights from
// `other`, so that grey made from YUV is its luma.
Affine to_rgb(const GstVideoInfo& info, const GstVideoInfo& other) {
  const double top = (1 << GST_VIDEO_INFO_COMP_DEPTH(&info, 0)) - 1;
  if (GST_VIDEO_INFO_IS_RGB(&info)) return Affine::diag({1 / top, 1 / top, 1 / top, 1});

  const bool grey = GST_VIDEO_INFO_IS_GRAY(&info);
  double kr = 0;
  double kb = 0;
  if (!gst_video_color_matrix_get_Kr_Kb((grey ? other : info).colorimetry.matrix, &kr, &kb)) {
    gst_video_color_matrix_get_Kr_Kb(GST_VIDEO_COLOR_MATRIX_BT601, &kr, &kb);
  }
  const double kg = 1 - kr - kb;
  const Affine mix{1,
                   0,
                   2 * (1 - kr),
                   0,  //
                   1,
                   -2 * kb * (1 - kb) / kg,
                   -2 * kr * (1 - kr) / kg,
                   0,  //
                   1,
                   2 * (1 - kb),
                   0,
                   0,  //
                   0,
                   0,
                   0,
                   1};
  const double step = (top + 1) / 256;
  const bool full = grey || info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
  const double luma = full ? top : 219 * step;
  const double chroma = full ? top : 224 * step;
  const double black = full ? 0 : 16 * step;
  const double neutral = grey ? 0 : 128 * step;
  return mix * Affine{1 / luma, 0,          0,          -black / luma,      //
                      0,        1 / chroma, 0,          -neutral / chroma,  //
                      0,        0,          1 / chroma, -neutral / chroma,  //
                      0,        0,          0,          1};
}

// GStreamer has no name for planar 16-bit RGB, but only the colour model and the depth matter here.
Affine image_to_rgb(int depth) {
  const double top = depth == CV_8U ? 255 : 65535;
  return Affine::diag({1 / top, 1 / top, 1 / top, 1});
}

cv::Mat fit(const cv::Mat& plane, cv::Size size, bool pad) {
  if (plane.size() == size) return plane;
  cv::Mat result;
  const cv::Size growth = size - plane.size();
  if (pad && std::min(growth.width, growth.height) >= 0 && std::max(growth.width, growth.height) == 1) {
    cv::copyMakeBorder(plane, result, 0, growth.height, 0, growth.width, cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  } else {
    cv::resize(plane, result, size, 0, 0, size.area() < plane.size().area() ? cv::INTER_AREA : cv::INTER_LINEAR);
  }
  return result;
}

// Sets each of `to`, whose sizes and depth are given, to its row of `matrix` times `from`. Terms that are zero cost
// nothing, so a change of range or layout alone is one pass.
void mix(const Planes& from, const Affine& matrix, Planes& to, bool pad = false) {
  Planes fitted(from.size());
  for (std::size_t k = 0; k < to.size(); ++k) {
    cv::Mat& out = to[k];
    const auto row = matrix.row(static_cast<int>(k));
    Planes terms;
    std::vector<double> weights;
    for (std::size_t j = 0; j < from.size(); ++j) {
      if (std::abs(row(j)) < 1e-9) continue;
      if (fitted[j].size() != out.size()) fitted[j] = fit(from[j], out.size(), pad);
      terms.push_back(fitted[j]);
      weights.push_back(row(j));
    }
    if (terms.empty()) {
      out.setTo(row(3));
    } else if (terms.size() == 1) {
      terms[0].convertTo(out, out.depth(), weights[0], row(3));
    } else if (terms.size() == 2) {
      cv::addWeighted(terms[0], weights[0], terms[1], weights[1], row(3), out, out.depth());
    } else {
      cv::Mat partial;
      cv::addWeighted(terms[0], weights[0], terms[1], weights[1], row(3), partial, CV_32F);
      cv::addWeighted(partial, 1, terms[2], weights[2], 0, out, out.depth());
    }
  }
}

// Lets `paint` set the planes of one part of `canvas`: in place where a component has a plane to itself.
template <class Paint>
void paint_planes(Picture& canvas, const GstVideoRectangle& part, Paint paint) {
  const PixelFormat& pixel = *canvas.format().pixel;
  std::vector<Channel> channels;
  Planes planes;
  for (int c = 0; c < pixel.component_count(); ++c) {
    const int sx = pixel.components[c].shift_x;
    const int sy = pixel.components[c].shift_y;
    const cv::Rect area{part.x >> sx, part.y >> sy, GST_VIDEO_SUB_SCALE(sx, part.w), GST_VIDEO_SUB_SCALE(sy, part.h)};
    Channel& channel = channels.emplace_back(channel_of(canvas, c));
    channel.pixels = channel.pixels(area);
    planes.push_back(channel.pixels.channels() == 1 ? channel.pixels : cv::Mat(area.size(), channel.pixels.depth()));
  }
  paint(planes);
  if (pixel.filler >= 0) channels[0].pixels.setTo(cv::Scalar::all(255));
  for (std::size_t c = 0; c < planes.size(); ++c) {
    if (channels[c].pixels.channels() > 1) {
      cv::insertChannel(planes[c], channels[c].pixels, channels[c].index);
    } else if (pixel.bits > 8 && pixel.bits < 16) {
      cv::min(planes[c], (1 << pixel.bits) - 1, planes[c]);
    }
  }
}

GstVideoRectangle whole(const GstVideoInfo& info) { return {0, 0, info.width, info.height}; }

}  // namespace

void draw(const Picture& picture, Picture& canvas, const GstVideoRectangle& part) {
  const Affine matrix = to_rgb(canvas.info(), picture.info()).inv() * to_rgb(picture.info(), canvas.info());
  paint_planes(canvas, part, [&](Planes& planes) { mix(planes_of(picture), matrix, planes, true); });
}

Picture convert(const Picture& picture, const GstVideoInfo& info) {
  const GstVideoInfo& now = picture.info();
  if (now.finfo == info.finfo && now.width == info.width && now.height == info.height &&
      now.colorimetry.range == info.colorimetry.range && now.colorimetry.matrix == info.colorimetry.matrix) {
    return picture;
  }
  Picture result = picture.sibling(info);
  draw(picture, result, whole(info));
  return result;
}

Picture turn(const Picture& picture, GstVideoOrientationMethod method) {
  if (method == GST_VIDEO_ORIENTATION_IDENTITY) return picture;
  GstVideoInfo info = picture.info();
  if (gst::transposes(method)) {
    info = reformat(info, GST_VIDEO_INFO_FORMAT(&info), info.height, info.width);
    std::swap(info.par_n, info.par_d);
    info.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  }
  Picture result = picture.sibling(info);
  Planes turned = planes_of(picture);
  for (cv::Mat& plane : turned) plane = gst::turned(plane, method);
  paint_planes(result, whole(info), [&](Planes& planes) { mix(turned, Affine::eye(), planes); });
  return result;
}

cv::Mat to_image(const Picture& picture) {
  const VideoFormat& format = picture.format();
  const int depth = format.pixel->bits > 8 ? CV_16U : CV_8U;
  Planes planes = planes_of(picture);
  if (format.pixel->model == ColourModel::kYuv) {
    Planes rgb(3);
    for (cv::Mat& plane : rgb) plane.create(format.height, format.width, depth);
    mix(planes, image_to_rgb(depth).inv() * to_rgb(picture.info(), picture.info()), rgb);
    planes = rgb;
  }
  cv::Mat image;
  cv::merge(planes, image);
  return image;
}

Picture from_image(const cv::Mat& image) {
  const bool deep = image.depth() != CV_8U;
  const char* name = image.channels() == 1 ? (deep ? "GRAY16_LE" : "GRAY8") : (deep ? "Y444_16LE" : "RGB");
  Picture result{video_info({&pixel_format(name), image.cols, image.rows, true})};
  if (result.format().pixel->model != ColourModel::kYuv) {
    image.copyTo(channel_of(result, 0).pixels);
    return result;
  }
  Planes rgb;
  cv::split(image, rgb);
  const Affine matrix = to_rgb(result.info(), result.info()).inv() * image_to_rgb(image.depth());
  paint_planes(result, whole(result.info()), [&](Planes& planes) { mix(rgb, matrix, planes); });
  return result;
}

}  // namespace rpca::cli
