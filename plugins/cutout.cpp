#include "plugins/cutout.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "rpca/matte.hpp"

namespace rpca::gst {
namespace {

using Colour = std::array<float, 3>;

/// Between a format's stored values and R, G, B in 0..1.
class ColourSpace {
 public:
  explicit ColourSpace(const GstVideoInfo& info)
      : yuv_{GST_VIDEO_INFO_IS_YUV(&info)}, grey_{GST_VIDEO_INFO_IS_GRAY(&info)} {
    gst_video_color_range_offsets(yuv_ ? info.colorimetry.range : GST_VIDEO_COLOR_RANGE_0_255, info.finfo,
                                  offset_.data(), scale_.data());
    if (!gst_video_color_matrix_get_Kr_Kb(info.colorimetry.matrix, &kr_, &kb_)) {
      gst_video_color_matrix_get_Kr_Kb(GST_VIDEO_COLOR_MATRIX_BT601, &kr_, &kb_);
    }
  }

  [[nodiscard]] Colour to_rgb(Colour stored) const {
    const auto unit = [&](int c) { return static_cast<double>(stored[c] - offset_[c]) / scale_[c]; };
    if (grey_) return colour(unit(0), unit(0), unit(0));
    if (!yuv_) return colour(unit(0), unit(1), unit(2));
    const double red = unit(0) + 2 * (1 - kr_) * unit(2);
    const double blue = unit(0) + 2 * (1 - kb_) * unit(1);
    return colour(red, (unit(0) - kr_ * red - kb_ * blue) / (1 - kr_ - kb_), blue);
  }

  [[nodiscard]] Colour from_rgb(Colour rgb) const {
    const double luma = kr_ * rgb[0] + (1 - kr_ - kb_) * rgb[1] + kb_ * rgb[2];
    Colour unit = yuv_ ? colour(luma, (rgb[2] - luma) / (2 * (1 - kb_)), (rgb[0] - luma) / (2 * (1 - kr_))) : rgb;
    for (int c = 0; c < 3; ++c) unit[c] = unit[c] * scale_[c] + offset_[c];
    return unit;
  }

 private:
  static Colour colour(double a, double b, double c) {
    return {static_cast<float>(a), static_cast<float>(b), static_cast<float>(c)};
  }

  bool yuv_;
  bool grey_;
  std::array<gint, GST_VIDEO_MAX_COMPONENTS> offset_{};
  std::array<gint, GST_VIDEO_MAX_COMPONENTS> scale_{};
  double kr_ = 0;
  double kb_ = 0;
};

std::uint8_t to_byte(float value) { return static_cast<std::uint8_t>(std::clamp(value + 0.5F, 0.0F, 255.0F)); }

/// Both steps as one affine map.
class Conversion {
 public:
  Conversion(const ColourSpace& from, const ColourSpace& to) : origin_{to.from_rgb(from.to_rgb({}))} {
    // A long step keeps rounding out of the slopes.
    constexpr float kStep = 65536;
    for (int in = 0; in < 3; ++in) {
      Colour along{};
      along[in] = kStep;
      const Colour moved = to.from_rgb(from.to_rgb(along));
      for (int out = 0; out < 3; ++out) slopes_[out][in] = (moved[out] - origin_[out]) / kStep;
    }
  }

  [[nodiscard]] std::uint8_t operator()(const Colour& in, int out) const {
    return to_byte(origin_[out] + slopes_[out][0] * in[0] + slopes_[out][1] * in[1] + slopes_[out][2] * in[2]);
  }

 private:
  Colour origin_;
  std::array<Colour, 3> slopes_{};
};

/// One component's values along a row of the picture.
class Row {
 public:
  Row(const GstVideoFrame& frame, int component, int y)
      : first_{GST_VIDEO_FRAME_COMP_DATA(&frame, component) + std::ptrdiff_t{y >> frame.info.finfo->h_sub[component]} *
                                                                  GST_VIDEO_FRAME_COMP_STRIDE(&frame, component)},
        step_{GST_VIDEO_FRAME_COMP_PSTRIDE(&frame, component)},
        shift_{frame.info.finfo->w_sub[component]} {}

  [[nodiscard]] std::uint8_t* at(int x) const { return first_ + (x >> shift_) * step_; }

 private:
  std::uint8_t* first_;
  std::ptrdiff_t step_;
  unsigned shift_;
};

/// Sets the first row of each plane, and copies it down.
void clear(GstVideoFrame& frame, const Colour& black) {
  for (int c = 0; c < 4; ++c) {
    const Row row{frame, c, 0};
    for (int x = 0; x < frame.info.width; ++x) *row.at(x) = c == GST_VIDEO_COMP_A ? 0 : to_byte(black[c]);
  }
  // In these formats a plane's number is also that of a component that lies in it.
  for (guint plane = 0; plane < GST_VIDEO_FRAME_N_PLANES(&frame); ++plane) {
    auto* first = static_cast<std::uint8_t*>(GST_VIDEO_FRAME_PLANE_DATA(&frame, plane));
    const int bytes = GST_VIDEO_FRAME_COMP_WIDTH(&frame, plane) * GST_VIDEO_FRAME_COMP_PSTRIDE(&frame, plane);
    for (std::ptrdiff_t y = 1; y < GST_VIDEO_FRAME_COMP_HEIGHT(&frame, plane); ++y) {
      std::memcpy(first + y * GST_VIDEO_FRAME_PLANE_STRIDE(&frame, plane), first, bytes);
    }
  }
}

}  // namespace

void cut_out(const GstVideoFrame& input, ConstFrameView mask, GstVideoFrame& output) {
  const ColourSpace output_space{output.info};
  const Conversion convert{ColourSpace{input.info}, output_space};
  clear(output, output_space.from_rgb({}));

  const int width = input.info.width;
  const VideoFormat plane{&pixel_format("GRAY8"), width, input.info.height, true};
  thread_local Frame alpha;
  if (alpha.format() != plane) alpha = Frame{plane};
  soften_mask(plane, mask, alpha.view());
  const int last = GST_VIDEO_INFO_IS_GRAY(&input.info) ? 0 : 2;
  const bool wide = GST_VIDEO_FRAME_COMP_DEPTH(&input, 0) > 8;
  for (int y = 0; y < input.info.height; ++y) {
    const std::array from{Row{input, 0, y}, Row{input, last / 2, y}, Row{input, last, y}};
    const std::array to{Row{output, 0, y}, Row{output, 1, y}, Row{output, 2, y}, Row{output, GST_VIDEO_COMP_A, y}};
    const std::uint8_t* set = mask.row(0, y);
    const std::uint8_t* opacity = alpha.view().row(0, y);
    for (int x = 0; const void* run = std::memchr(set + x, UINT8_MAX, width - x);) {
      for (x = static_cast<const std::uint8_t*>(run) - set; x < width && set[x] != 0; ++x) {
        Colour stored;
        for (int c = 0; c < 3; ++c) stored[c] = wide ? GST_READ_UINT16_LE(from[c].at(x)) : *from[c].at(x);
        for (int c = 0; c < 3; ++c) *to[c].at(x) = convert(stored, c);
        *to[GST_VIDEO_COMP_A].at(x) = opacity[x];
      }
    }
  }
}

}  // namespace rpca::gst
