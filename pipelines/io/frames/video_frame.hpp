#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/frames/libav.hpp"
#include "rpca/format.hpp"
#include "rpca/frame.hpp"

namespace cv {
class Mat;
}  // namespace cv

namespace rpca::io {

struct Stretch;

/// So that the same video gives the same times, whatever it came in.
[[nodiscard]] inline double in_whole_microseconds(double seconds) { return std::round(seconds * 1e6) / 1e6; }

/// What the levels of 16-bit grey stand for: offset + step * level.
struct ValueScale {
  double offset = 0;
  double step = 1;

  friend bool operator==(const ValueScale&, const ValueScale&) = default;
};

/// A format, and all else that is known about how to show frames of it.
struct FrameInfo {
  VideoFormat format;
  AVRational rate{25, 1};
  AVRational aspect{1, 1};  ///< of a pixel
  AVFieldOrder fields = AV_FIELD_PROGRESSIVE;
  AVColorSpace matrix = AVCOL_SPC_UNSPECIFIED;  ///< what an input does not state, no output states
  AVColorPrimaries primaries = AVCOL_PRI_UNSPECIFIED;
  AVColorTransferCharacteristic transfer = AVCOL_TRC_UNSPECIFIED;
  AVChromaLocation chroma_site = AVCHROMA_LOC_UNSPECIFIED;
  std::optional<ValueScale> scale{};         ///< if the input has signed or fractional values
  std::shared_ptr<const std::string> icc{};  ///< the colour profile of a photo

  [[nodiscard]] bool is(ColourModel model) const { return format.pixel->model == model; }
  /// The matrix to convert by, with one name for BT.601. If none is stated, it is the usual one for such video.
  [[nodiscard]] AVColorSpace likely_matrix() const;

  /// The colour profile, if it is one for such frames: grey for grey, and RGB for the others. Else empty.
  [[nodiscard]] std::string_view fitting_icc() const;

  /// With another of pixel_formats(), or another size. Range and matrix stay where they still apply.
  [[nodiscard]] FrameInfo as(std::string_view pixel) const;
  [[nodiscard]] FrameInfo resized(int width, int height) const;
  /// With the smallest planar YUV or grey format that has this depth and chroma detail.
  [[nodiscard]] FrameInfo planar() const;
};

[[nodiscard]] AVPixelFormat av_pixel_format(const PixelFormat& pixel);
/// The one of pixel_formats() that is `pixel`, or else holds it best. Deep RGB becomes 16-bit YUV.
[[nodiscard]] const PixelFormat& nearest_pixel_format(AVPixelFormat pixel);
/// New pixels, not cleared. Refuses a size past the engine's limits before it takes the memory.
[[nodiscard]] Owned<AVFrame> allocate_frame(AVPixelFormat pixel, std::int64_t width, std::int64_t height);

/// Does nothing with an empty profile.
void attach_icc(AVFrame& frame, std::string_view profile);

/// A frame in one of pixel_formats(), and its place in a stream. Copies share the pixels.
class VideoFrame {
 public:
  /// New pixels, not cleared.
  explicit VideoFrame(const FrameInfo& info);
  VideoFrame(const FrameInfo& info, ConstFrameView pixels);
  VideoFrame(const FrameInfo& info, std::shared_ptr<AVFrame> pixels);

  [[nodiscard]] const FrameInfo& info() const { return info_; }
  [[nodiscard]] const VideoFormat& format() const { return info_.format; }
  [[nodiscard]] ConstFrameView view() const { return planes(); }
  /// For filling a new frame.
  [[nodiscard]] FrameView pixels() { return planes(); }
  /// Only its pixels count: info() has the rest.
  [[nodiscard]] const AVFrame& av() const { return *pixels_; }

  /// A new frame, not cleared, with this one's place in the stream.
  [[nodiscard]] VideoFrame sibling(const FrameInfo& info) const;
  void set_rate(AVRational rate) { info_.rate = rate; }
  void drop_icc() { info_.icc.reset(); }
  /// Changes what the values of YUV mean, and not the values.
  void set_full_range(bool full) { info_.format.full_range = full || !info_.is(ColourModel::kYuv); }

  double time = 0;           ///< seconds since the input's first frame; always rising
  double duration = 0;       ///< seconds; above 0
  std::int64_t number = -1;  ///< the number in its file's name, if it is one of a numbered sequence
  bool damaged = false;      ///< a loss that the demuxer or the decoder reported has spoilt it
  /// If it is a key frame that stands for those up to the next, which were not decoded. `duration` then covers them.
  std::shared_ptr<const Stretch> stretch;
  /// Its values, if the levels only come near them. A TIFF gets these. No sibling has them.
  std::shared_ptr<const cv::Mat> exact;
  /// GRAY8, for Content::kCutOut. No sibling has it.
  std::shared_ptr<const VideoFrame> alpha;

 private:
  [[nodiscard]] FrameView planes() const;

  FrameInfo info_;
  std::shared_ptr<AVFrame> pixels_;
};

/// A frame or a moment of sound, as the input compressed it.
struct Packet {
  static constexpr double kLeastStep = 1e-4;

  std::shared_ptr<const AVPacket> bytes;           ///< its stamps mean nothing
  std::shared_ptr<const AVCodecParameters> codec;  ///< the same object until they change
  double time = 0;                                 ///< when it is shown or heard
  double decode_time = 0;                          ///< no later, and kLeastStep or more after the last of its kind
  double duration = 0;                             ///< a guess for a camera's video; 0 if unknown
  DisplayMatrix display{};

  [[nodiscard]] bool is_key() const { return (bytes->flags & AV_PKT_FLAG_KEY) != 0; }
  [[nodiscard]] bool is_sound() const { return codec->codec_type == AVMEDIA_TYPE_AUDIO; }
  void delay(double seconds) {
    time += seconds;
    decode_time += seconds;
  }
};

/// A moment of decoded sound.
struct Sound {
  std::shared_ptr<const AVFrame> samples;
  double time = 0;  ///< on the frames' clock; NaN if it simply follows on
};

}  // namespace rpca::io
