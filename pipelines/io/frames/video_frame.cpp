#include "io/frames/video_frame.hpp"

#include <algorithm>
#include <climits>
#include <utility>

namespace rpca::io {
namespace {

constexpr int kTallestStandardDefinition = 576;

struct Spelling {
  std::string_view ours;
  AVPixelFormat theirs;
};

// FFmpeg has no YV12, which is I420 with two planes in each other's place.
constexpr auto kSpellings = std::to_array<Spelling>({
    {"I420", AV_PIX_FMT_YUV420P},
    {"YV12", AV_PIX_FMT_YUV420P},
    {"Y42B", AV_PIX_FMT_YUV422P},
    {"Y444", AV_PIX_FMT_YUV444P},
    {"I420", AV_PIX_FMT_YUVJ420P},
    {"Y42B", AV_PIX_FMT_YUVJ422P},
    {"Y444", AV_PIX_FMT_YUVJ444P},
    {"NV12", AV_PIX_FMT_NV12},
    {"NV21", AV_PIX_FMT_NV21},
    {"YUY2", AV_PIX_FMT_YUYV422},
    {"UYVY", AV_PIX_FMT_UYVY422},
    {"RGBx", AV_PIX_FMT_RGB0},
    {"BGRx", AV_PIX_FMT_BGR0},
    {"xRGB", AV_PIX_FMT_0RGB},
    {"xBGR", AV_PIX_FMT_0BGR},
    {"RGBA", AV_PIX_FMT_RGBA},
    {"BGRA", AV_PIX_FMT_BGRA},
    {"ARGB", AV_PIX_FMT_ARGB},
    {"ABGR", AV_PIX_FMT_ABGR},
    {"RGB", AV_PIX_FMT_RGB24},
    {"BGR", AV_PIX_FMT_BGR24},
    {"GRAY8", AV_PIX_FMT_GRAY8},
    {"GRAY16_LE", AV_PIX_FMT_GRAY16LE},
    {"I420_10LE", AV_PIX_FMT_YUV420P10LE},
    {"I422_10LE", AV_PIX_FMT_YUV422P10LE},
    {"Y444_10LE", AV_PIX_FMT_YUV444P10LE},
    {"Y444_16LE", AV_PIX_FMT_YUV444P16LE},
});

std::string_view planar_name(const AVPixFmtDescriptor& pixel) {
  const int bits = pixel.comp[0].depth;
  if (pixel.nb_components < 3) return bits > 8 ? "GRAY16_LE" : "GRAY8";
  if (bits > 10) return "Y444_16LE";
  if (pixel.log2_chroma_w == 0) return bits > 8 ? "Y444_10LE" : "Y444";
  if (pixel.log2_chroma_h == 0) return bits > 8 ? "I422_10LE" : "Y42B";
  return bits > 8 ? "I420_10LE" : "I420";
}

// A guess must not change with the size or the format.
FrameInfo with_matrix_of(const FrameInfo& source, FrameInfo result) {
  if (result.likely_matrix() != source.likely_matrix()) result.matrix = source.likely_matrix();
  return result;
}

}  // namespace

AVColorSpace FrameInfo::likely_matrix() const {
  if (matrix == AVCOL_SPC_BT470BG) return AVCOL_SPC_SMPTE170M;
  if (matrix != AVCOL_SPC_UNSPECIFIED) return matrix;
  // Cameras give HD in BT.709. 4:4:4 without a tag was made from RGB, by FFmpeg or by us, and both use BT.601.
  const bool from_camera = format.pixel->components[1].shift_x > 0;
  return from_camera && format.height > kTallestStandardDefinition ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
}

std::string_view FrameInfo::fitting_icc() const {
  constexpr std::size_t kColourSpaceAt = 16;
  if (!icc || icc->size() < kColourSpaceAt) return {};
  const std::string_view profile = *icc;
  return profile.substr(kColourSpaceAt).starts_with(is(ColourModel::kGrey) ? "GRAY" : "RGB ") ? profile : "";
}

FrameInfo FrameInfo::as(std::string_view pixel) const {
  FrameInfo result = *this;
  result.format.pixel = &pixel_format(pixel);
  if (is(ColourModel::kYuv) && result.is(ColourModel::kYuv)) return with_matrix_of(*this, result);
  result = {.format = result.format, .rate = rate, .aspect = aspect, .fields = fields, .icc = icc};
  if (result.format.pixel == format.pixel) result.scale = scale;
  result.format.full_range = !result.is(ColourModel::kYuv);
  if (result.is(ColourModel::kYuv)) {
    result.matrix = format.height > kTallestStandardDefinition ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
  }
  return result;
}

FrameInfo FrameInfo::resized(int width, int height) const {
  FrameInfo result = *this;
  result.format.width = width;
  result.format.height = height;
  return with_matrix_of(*this, result);
}

FrameInfo FrameInfo::planar() const { return as(planar_name(*av_pix_fmt_desc_get(av_pixel_format(*format.pixel)))); }

AVPixelFormat av_pixel_format(const PixelFormat& pixel) {
  return std::ranges::find(kSpellings, pixel.name, &Spelling::ours)->theirs;
}

const PixelFormat& nearest_pixel_format(AVPixelFormat pixel) {
  const auto* same = std::ranges::find(kSpellings, pixel, &Spelling::theirs);
  if (same != kSpellings.end()) return pixel_format(same->ours);
  const AVPixFmtDescriptor& parts = *av_pix_fmt_desc_get(pixel);
  if ((parts.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) == 0) return pixel_format(planar_name(parts));
  return pixel_format(parts.comp[0].depth > 8 ? "Y444_16LE" : "RGB");
}

Owned<AVFrame> allocate_frame(AVPixelFormat pixel, std::int64_t width, std::int64_t height) {
  Owned<AVFrame> frame = own(av_frame_alloc());
  frame->format = pixel;
  frame->width = static_cast<int>(std::min<std::int64_t>(width, INT_MAX));
  frame->height = static_cast<int>(std::min<std::int64_t>(height, INT_MAX));
  validate(VideoFormat{&pixel_format("GRAY8"), frame->width, frame->height});
  if (av_frame_get_buffer(frame.get(), 0) < 0) throw std::bad_alloc{};
  return frame;
}

void attach_icc(AVFrame& frame, std::string_view profile) {
  if (profile.empty()) return;
  AVFrameSideData* side = av_frame_new_side_data(&frame, AV_FRAME_DATA_ICC_PROFILE, profile.size());
  if (side == nullptr) throw std::bad_alloc{};
  std::ranges::copy(profile, side->data);
}

VideoFrame::VideoFrame(const FrameInfo& info, std::shared_ptr<AVFrame> pixels)
    : info_{info}, pixels_{std::move(pixels)} {
  info_.format.full_range |= !info.is(ColourModel::kYuv);
}

VideoFrame::VideoFrame(const FrameInfo& info)
    : VideoFrame{info, allocate_frame(av_pixel_format(*info.format.pixel), info.format.width, info.format.height)} {}

VideoFrame::VideoFrame(const FrameInfo& info, ConstFrameView pixels) : VideoFrame{info} {
  copy_frame(info.format, pixels, planes());
}

VideoFrame VideoFrame::sibling(const FrameInfo& info) const {
  VideoFrame result{info};
  result.time = time;
  result.duration = duration;
  result.number = number;
  result.damaged = damaged;
  result.stretch = stretch;
  return result;
}

FrameView VideoFrame::planes() const {
  FrameView view;
  for (int plane = 0; plane < format().pixel->plane_count(); ++plane) {
    const int theirs = plane > 0 && format().pixel->name == "YV12" ? 3 - plane : plane;
    view.planes[plane] = pixels_->data[theirs];
    view.strides[plane] = pixels_->linesize[theirs];
  }
  return view;
}

}  // namespace rpca::io
