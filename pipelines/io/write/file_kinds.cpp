#include "io/write/file_kinds.hpp"

#include <algorithm>
#include <span>

namespace rpca::io {
namespace {

// 8-bit 4:2:0 is what every player takes. No encoder takes less than one block.
FrameInfo playable(const FrameInfo& source) {
  constexpr int kBlock = 16;
  const VideoFormat& format = source.format;
  const int scale = (kBlock - 1) / std::min(format.width, format.height) + 1;
  return source.as("I420").resized(format.width * scale, format.height * scale);
}

FrameInfo for_h264(const FrameInfo& source) {
  FrameInfo info = playable(source);
  info = info.resized((info.format.width + 1) / 2 * 2, (info.format.height + 1) / 2 * 2);
  // Each field needs whole rows of chroma.
  if (info.format.height % 4 != 0) info.fields = AV_FIELD_PROGRESSIVE;
  return info;
}

FrameInfo lossless(const FrameInfo& source) {
  return source.is(ColourModel::kRgb) ? source.as("BGRx") : source.planar();
}

// FFV1 has no 16-bit grey with alpha.
FrameInfo lossless_with_alpha(const FrameInfo& source) {
  if (source.format.pixel->name != "GRAY16_LE") return lossless(source);
  FrameInfo info = source.as("Y444_16LE");
  info.format.full_range = true;
  return info;
}

FrameInfo for_prores(const FrameInfo& source) {
  FrameInfo info = source.as("Y444_10LE");
  info.format.full_range = false;
  return info;
}

FrameInfo for_y4m(const FrameInfo& source) {
  FrameInfo info = source.planar();
  // Y4M cannot state a matrix, and FFmpeg takes it for BT.601.
  if (source.is(ColourModel::kRgb)) info.matrix = AVCOL_SPC_SMPTE170M;
  // FFmpeg 5.1 leaves a byte out of such a row of chroma.
  const bool short_rows = info.format.pixel->bits == 10 && info.format.width % 2 != 0;
  return short_rows ? info.as("Y444_10LE") : info;
}

FrameInfo for_jpeg(const FrameInfo& source) {
  return {.format = {&pixel_format("I420"), source.format.width, source.format.height, true},
          .matrix = AVCOL_SPC_BT470BG,
          .icc = source.icc};
}

FrameInfo for_png(const FrameInfo& source) {
  FrameInfo info = source;
  info.fields = AV_FIELD_PROGRESSIVE;
  return info;
}

// Without B-frames, uneven times need no edit list.
constexpr const char* kH264 = "preset=veryfast crf=20 bf=0 threads=auto";
constexpr const char* kVp9 =
    "deadline=realtime cpu-used=6 row-mt=1 threads=4 lag-in-frames=0 b=0 crf=24 qmin=20 qmax=28";
// The best quality, 1 of 31, in FFmpeg's unit of 1/118.
constexpr const char* kJpeg = "flags=+qscale global_quality=118 qmin=1";

constexpr std::array kFileKinds{
    FileKind{".mp4", "mp4", "libx264", kH264, "aac", for_h264},
    FileKind{".mov", "mov", "libx264", kH264, "aac", for_h264},
    FileKind{".mkv", "matroska", "ffv1", "g=1 threads=auto", "flac", lossless},
    FileKind{".webm", "webm", "libvpx-vp9", kVp9, "libopus", playable},
    FileKind{".y4m", "yuv4mpegpipe", "wrapped_avframe", "", nullptr, for_y4m},
    FileKind{".png", "image2pipe", "png", "pred=sub compression_level=1", nullptr, for_png},
    FileKind{".jpg", "image2pipe", "mjpeg", kJpeg, nullptr, for_jpeg},
    FileKind{".jpeg", "image2pipe", "mjpeg", kJpeg, nullptr, for_jpeg},
};

// A fixed quantiser of 4 is many times quicker than the search for one.
constexpr const char* kProRes = "profile=4444 alpha_bits=8 flags=+qscale global_quality=472 threads=auto";
// The other kinds that hold alpha are written as they are without it.
constexpr std::array kCutOutKinds{
    FileKind{".mov", "mov", "prores_ks", kProRes, "aac", for_prores},
    FileKind{".mkv", "matroska", "ffv1", "g=1 threads=auto", "flac", lossless_with_alpha},
};

// Most of the time of kH264 goes on looking ahead to share the bits out. Where most blocks are skipped, a fixed
// quantiser gives the same quality in half the time. On grain it would waste bits.
constexpr const char* kBackgroundH264 =
    "preset=ultrafast qp=20 x264-params=cabac=1:8x8dct=1:partitions=i8x8,i4x4:deblock=0,0:subme=1:ipratio=2";
constexpr const char* kForegroundH264 =
    "preset=ultrafast qp=25 x264-params=cabac=1:8x8dct=1:partitions=i8x8,i4x4:deblock=0,0:subme=1";
constexpr std::array kBackgroundKinds{
    FileKind{".mp4", "mp4", "libx264", kBackgroundH264, "aac", for_h264},
    FileKind{".mov", "mov", "libx264", kBackgroundH264, "aac", for_h264},
};
constexpr std::array kForegroundKinds{
    FileKind{".mp4", "mp4", "libx264", kForegroundH264, "aac", for_h264},
    FileKind{".mov", "mov", "libx264", kForegroundH264, "aac", for_h264},
};

// Prediction only doubles the edges of a mask, and below level 4 zlib finds its long runs badly.
constexpr std::array kMaskKinds{
    FileKind{".png", "image2pipe", "png", "pred=none compression_level=4", nullptr, for_png},
};

std::span<const FileKind> special_kinds(Content content) {
  switch (content) {
    case Content::kBackground:
      return kBackgroundKinds;
    case Content::kForeground:
      return kForegroundKinds;
    case Content::kCutOut:
      return kCutOutKinds;
    case Content::kMask:
      return kMaskKinds;
    default:
      return {};
  }
}

}  // namespace

const FileKind* find_file_kind(std::string_view extension, Content content) {
  for (const std::span<const FileKind> kinds : {special_kinds(content), std::span<const FileKind>{kFileKinds}}) {
    const auto kind = std::ranges::find(kinds, extension, &FileKind::extension);
    if (kind != kinds.end()) return &*kind;
  }
  return nullptr;
}

bool is_image_extension(std::string_view extension) {
  const FileKind* kind = find_file_kind(extension);
  return kind != nullptr ? std::string_view{kind->muxer} == "image2pipe" : extension == ".tif" || extension == ".tiff";
}

bool holds_alpha(std::string_view extension) {
  return std::ranges::count(std::array{".png", ".tif", ".tiff", ".mov", ".webm", ".mkv"}, extension) > 0;
}

bool is_video_extension(std::string_view extension) {
  return find_file_kind(extension) != nullptr && !is_image_extension(extension);
}

}  // namespace rpca::io
