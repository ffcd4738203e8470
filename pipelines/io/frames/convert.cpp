#include "io/frames/convert.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <opencv2/core/affine.hpp>
#include <opencv2/imgproc.hpp>
#include <utility>

namespace rpca::io {
namespace {

/// One end of a conversion.
struct Layout {
  Layout(const AVFrame& frame, bool full, AVColorSpace yuv)
      : pixel{frame.format}, width{frame.width}, height{frame.height}, full_range{full}, matrix{yuv} {}
  explicit Layout(const VideoFrame& frame)
      : Layout{frame.av(), frame.format().full_range, frame.info().likely_matrix()} {}
  friend auto operator<=>(const Layout&, const Layout&) = default;

  int pixel;
  int width;
  int height;
  bool full_range;
  AVColorSpace matrix;
};

Owned<SwsContext> make_scaler(const Layout& from, const Layout& to) {
  silence_ffmpeg();
  Owned<SwsContext> scaler = own(sws_alloc_context());
  // Without these flags, 8-bit YUV comes out up to three levels too dark in RGB.
  AvOptions options{
      fmt::format("srcw={} srch={} src_format={} src_range={:d} dstw={} dsth={} dst_format={} dst_range={:d} "
                  "sws_flags=area+accurate_rnd+full_chroma_int+full_chroma_inp",
                  from.width, from.height, from.pixel, from.full_range, to.width, to.height, to.pixel, to.full_range)};
  check(av_opt_set_dict(scaler.get(), options.get()));
  if (sws_init_context(scaler.get(), nullptr, nullptr) < 0) {
    throw std::runtime_error(fmt::format("its pixel format {} cannot be converted",
                                         av_get_pix_fmt_name(static_cast<AVPixelFormat>(from.pixel))));
  }
  constexpr int kUnchanged = 1 << 16;
  sws_setColorspaceDetails(scaler.get(), sws_getCoefficients(from.matrix), from.full_range ? 1 : 0,
                           sws_getCoefficients(to.matrix), to.full_range ? 1 : 0, 0, kUnchanged, kUnchanged);
  return scaler;
}

void scale(const AVFrame& source, const Layout& from, const AVFrame& target, const Layout& to) {
  // Making a scaler takes longer than using it on a small frame.
  constexpr std::size_t kMostKept = 16;
  thread_local std::map<std::pair<Layout, Layout>, Owned<SwsContext>> scalers;
  if (scalers.size() > kMostKept) scalers.clear();
  Owned<SwsContext>& scaler = scalers[{from, to}];
  if (!scaler) scaler = make_scaler(from, to);
  check(sws_scale(scaler.get(), source.data, source.linesize, 0, source.height, target.data, target.linesize));
}

// swscale takes 65280 for the white of 16-bit RGB, and rounds to about 13 bits. So this one step is done here, from
// its own coefficients: from the values of 16-bit YUV, and a 1, to those of RGB.
cv::Matx44d deep_yuv_to_rgb(const FrameInfo& info) {
  const int* table = sws_getCoefficients(info.likely_matrix());  // for limited range, in 65536ths
  const bool full = info.format.full_range;
  const double luma = full ? 1 : 65535.0 / (219 << 8);
  const double chroma = (full ? 224.0 / 255 : 257.0 / 256) / 65536;
  const cv::Matx33d mix{luma,
                        0,
                        chroma * table[0],  // R
                        luma,
                        -chroma * table[2],
                        -chroma * table[3],  // G
                        luma,
                        chroma * table[1],
                        0};  // B
  const cv::Vec3d black{full ? 0.0 : 16 << 8, 128 << 8, 128 << 8};
  return cv::Affine3d{mix, -(mix * black)}.matrix;
}

Owned<AVFrame> repack(const AVFrame& source, const Layout& from, AVPixelFormat pixel) {
  if (source.format == pixel) return own(av_frame_clone(&source));
  Owned<AVFrame> result = allocate_frame(pixel, source.width, source.height);
  scale(source, from, *result, {*result, true, from.matrix});
  return result;
}

std::array<cv::Mat, 3> planes_of(const VideoFrame& frame) {
  return {plane_of(frame.av(), 0), plane_of(frame.av(), 1), plane_of(frame.av(), 2)};
}

// Between 8-bit planar formats that differ in nothing but range and matrix. swscale would go by way of 8-bit RGB,
// slowly.
VideoFrame remix(const VideoFrame& frame, const FrameInfo& info) {
  const cv::Matx44d m = deep_yuv_to_rgb(info).inv() * deep_yuv_to_rgb(frame.info());
  constexpr double kUnit = 1.0 / 256;
  VideoFrame result = frame.sibling(info);
  const auto [y, u, v] = planes_of(frame);
  const std::array<cv::Mat, 3> to = planes_of(result);
  for (const int row : {1, 2}) cv::addWeighted(u, m(row, 1), v, m(row, 2), m(row, 3) * kUnit, to[row]);
  cv::Mat from_chroma;
  cv::addWeighted(u, m(0, 1), v, m(0, 2), m(0, 3) * kUnit, from_chroma, CV_32F);
  cv::resize(from_chroma, from_chroma, y.size(), 0, 0, cv::INTER_NEAREST);
  cv::addWeighted(y, m(0, 0), from_chroma, 1, 0, to[0], y.depth());
  return result;
}

}  // namespace

VideoFrame convert(const VideoFrame& frame, const FrameInfo& info) {
  const FrameInfo& now = frame.info();
  const bool new_matrix =
      now.is(ColourModel::kYuv) && info.is(ColourModel::kYuv) && now.likely_matrix() != info.likely_matrix();
  if (now.format == info.format && !new_matrix) return frame;
  if (new_matrix && info.format.pixel->bits == 8 && info.format.pixel->plane_count() == 3) {
    return remix(convert(frame, now.as(info.format.pixel->name).resized(info.format.width, info.format.height)), info);
  }
  VideoFrame result = frame.sibling(info);
  Layout from{frame};
  Layout to{result};
  // Grey and RGB have no matrix of their own.
  if (!now.is(ColourModel::kYuv)) from.matrix = to.matrix;
  if (!info.is(ColourModel::kYuv)) to.matrix = from.matrix;
  scale(frame.av(), from, result.av(), to);
  return result;
}

VideoFrame from_decoded(Owned<AVFrame> decoded) {
  const auto pixel = static_cast<AVPixelFormat>(decoded->format);
  const AVPixFmtDescriptor& parts = *av_pix_fmt_desc_get(pixel);
  const bool yuv = parts.nb_components >= 3 && (parts.flags & AV_PIX_FMT_FLAG_RGB) == 0;
  const bool jpeg = std::string_view{parts.name}.starts_with("yuvj");
  const bool full_range = !yuv || jpeg || decoded->color_range == AVCOL_RANGE_JPEG;
  FrameInfo info{{&nearest_pixel_format(pixel), decoded->width, decoded->height, full_range}};
  validate(info.format);
  if (decoded->sample_aspect_ratio.num > 0) info.aspect = decoded->sample_aspect_ratio;
  if (is_interlaced(*decoded)) info.fields = is_top_first(*decoded) ? AV_FIELD_TT : AV_FIELD_BB;
  if (const AVFrameSideData* profile = av_frame_get_side_data(decoded.get(), AV_FRAME_DATA_ICC_PROFILE)) {
    info.icc = std::make_shared<const std::string>(profile->data, profile->data + profile->size);
  }
  if (yuv) {
    if (decoded->colorspace != AVCOL_SPC_RGB && decoded->colorspace != AVCOL_SPC_RESERVED) {
      info.matrix = decoded->colorspace;
    }
    info.primaries = decoded->color_primaries;
    info.transfer = decoded->color_trc;
    info.chroma_site = decoded->chroma_location;
  } else if (info.is(ColourModel::kYuv)) {
    info.matrix = AVCOL_SPC_SMPTE170M;
  }

  const AVPixelFormat native = av_pixel_format(*info.format.pixel);
  const AVPixFmtDescriptor& native_parts = *av_pix_fmt_desc_get(native);
  const bool same = pixel == native || (jpeg && parts.log2_chroma_w == native_parts.log2_chroma_w &&
                                        parts.log2_chroma_h == native_parts.log2_chroma_h);
  // The rows of a bitmap may run upwards.
  if (same && std::ranges::min(decoded->linesize) >= 0) {
    decoded->format = native;
    return {info, std::move(decoded)};
  }
  const Layout from{*decoded, full_range, info.likely_matrix()};
  if (!yuv && info.is(ColourModel::kYuv)) return from_deep_rgb(*repack(*decoded, from, AV_PIX_FMT_RGB48), info);
  VideoFrame frame{info};
  scale(*decoded, from, frame.av(), Layout{frame});
  return frame;
}

VideoFrame from_deep_rgb(const AVFrame& rgb, const FrameInfo& like) {
  VideoFrame frame{like.as("Y444_16LE").resized(rgb.width, rgb.height)};
  cv::Mat mixed;
  cv::transform(plane_of(rgb), mixed, deep_yuv_to_rgb(frame.info()).inv().get_minor<3, 4>(0, 0));
  cv::split(mixed, planes_of(frame).data());
  return frame;
}

Owned<AVFrame> to_pixel_format(const VideoFrame& frame, AVPixelFormat pixel) {
  const bool deep_rgb = pixel == AV_PIX_FMT_RGB48LE || pixel == AV_PIX_FMT_RGB48BE;
  if (!deep_rgb) return repack(frame.av(), Layout{frame}, pixel);
  cv::Mat merged;
  cv::merge(planes_of(convert(frame, frame.info().as("Y444_16LE"))), merged);
  const Owned<AVFrame> rgb = allocate_frame(AV_PIX_FMT_RGB48, merged.cols, merged.rows);
  cv::transform(merged, plane_of(*rgb), deep_yuv_to_rgb(frame.info()).get_minor<3, 4>(0, 0));
  return repack(*rgb, {*rgb, true, AVCOL_SPC_RGB}, pixel);
}

AVPixelFormat image_pixel_format(const FrameInfo& info, std::endian order) {
  const bool grey = info.is(ColourModel::kGrey);
  if (info.format.pixel->bits == 8) return grey ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB24;
  const AVPixelFormat little = grey ? AV_PIX_FMT_GRAY16LE : AV_PIX_FMT_RGB48LE;
  return order == std::endian::little ? little : av_pix_fmt_swap_endianness(little);
}

cv::Mat plane_of(const AVFrame& frame, int plane) {
  const AVPixFmtDescriptor& parts = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  const int bytes = parts.comp[0].depth > 8 ? 2 : 1;
  return {AV_CEIL_RSHIFT(frame.height, plane > 0 ? parts.log2_chroma_h : 0),
          AV_CEIL_RSHIFT(frame.width, plane > 0 ? parts.log2_chroma_w : 0),
          CV_MAKETYPE(bytes == 2 ? CV_16U : CV_8U, parts.comp[plane].step / bytes), frame.data[plane],
          static_cast<std::size_t>(frame.linesize[plane])};
}

}  // namespace rpca::io
