#include "io/frames/tone_map.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "io/frames/convert.hpp"

extern "C" {
#include <libavutil/csp.h>
}

// Light is counted in reference whites. The curves are those of ITU-R BT.2100.
namespace rpca::io {
namespace {

constexpr float kWhiteNits = 203;
// Light up to this stays as it is.
constexpr float kKnee = 0.65F;
// Of BT.1886, so that a picture has the values that an SDR copy of the video would have.
constexpr float kDisplayGamma = 2.4F;

struct Pq {
  static constexpr float kPeak = 10'000 / kWhiteNits;
  static constexpr float kM1 = 2610.0F / 16384;
  static constexpr float kM2 = 2523.0F / 32;
  static constexpr float kC1 = 3424.0F / 4096;
  static constexpr float kC2 = 2413.0F / 128;
  static constexpr float kC3 = 2392.0F / 128;

  static float decode(float value) {
    const float root = std::pow(value, 1 / kM2);
    return kPeak * std::pow(std::max(root - kC1, 0.0F) / (kC2 - kC3 * root), 1 / kM1);
  }
  static float encode(float light) {
    const float power = std::pow(light / kPeak, kM1);
    return std::pow((kC1 + kC2 * power) / (1 + kC3 * power), kM2);
  }
};

// It holds the scene's light, from 0 to 1, which a display of 1000 cd/m² shows with a gamma on luminance.
struct Hlg {
  static constexpr float kPeak = 1000 / kWhiteNits;
  static constexpr float kGamma = 1.2F;
  static constexpr float kA = 0.17883277F;
  static constexpr float kB = 0.28466892F;
  static constexpr float kC = 0.55991073F;

  static float decode(float value) {
    return value <= 0.5F ? value * value / 3 : (std::exp((value - kC) / kA) + kB) / 12;
  }
  static float encode(float light) {
    return 12 * light <= 1 ? std::sqrt(3 * light) : kA * std::log(12 * light - kB) + kC;
  }
  static cv::Vec3f with_gamma(const cv::Vec3f& light, float gamma) {
    return light * std::pow(std::max(light.dot({0.2627F, 0.678F, 0.0593F}), 1e-9F), gamma - 1);
  }
};

cv::Matx33d rgb_to_xyz(AVColorPrimaries id) {
  const AVColorPrimariesDesc* stated = av_csp_primaries_desc_from_id(id);
  const AVColorPrimariesDesc& space = stated != nullptr ? *stated : *av_csp_primaries_desc_from_id(AVCOL_PRI_BT2020);
  const auto xyz = [](const AVCIExy& at) {
    return cv::Vec3d{av_q2d(at.x), av_q2d(at.y), 1 - av_q2d(at.x) - av_q2d(at.y)};
  };
  const cv::Vec3d r = xyz(space.prim.r);
  const cv::Vec3d g = xyz(space.prim.g);
  const cv::Vec3d b = xyz(space.prim.b);
  const cv::Matx33d primaries{r[0], g[0], b[0], r[1], g[1], b[1], r[2], g[2], b[2]};
  return primaries * cv::Matx33d::diag(primaries.inv() * (xyz(space.wp) / av_q2d(space.wp.y)));
}

cv::Matx33f between_primaries(AVColorPrimaries from, AVColorPrimaries to) {
  return rgb_to_xyz(to).inv() * rgb_to_xyz(from);
}

// Bends the brightest component, and scales the others with it, which keeps the hue.
template <class Curve>
cv::Vec3f bent(const cv::Vec3f& light, const Curve& curve) {
  const float most = std::max({light[0], light[1], light[2]});
  return most <= kKnee ? light : light * ((kKnee + (1 - kKnee) * curve((most - kKnee) / (1 - kKnee))) / most);
}

// Takes each pixel through decode, mix and encode. The values before and after are from 0 to 1.
template <class Decode, class Mix, class Encode>
Owned<AVFrame> regraded(const VideoFrame& frame, const Decode& decode, const Mix& mix, const Encode& encode) {
  std::vector<float> decoded(UINT16_MAX + 1);
  for (int value = 0; float& light : decoded) light = decode(static_cast<float>(value++) / UINT16_MAX);
  Owned<AVFrame> rgb = to_pixel_format(frame, AV_PIX_FMT_RGB48);
  cv::Mat3w pixels = plane_of(*rgb);
  for (cv::Vec3w& pixel : pixels) {
    const cv::Vec3f light = mix(cv::Vec3f{decoded[pixel[0]], decoded[pixel[1]], decoded[pixel[2]]});
    for (int c = 0; c < 3; ++c)
      pixel[c] = cv::saturate_cast<std::uint16_t>(UINT16_MAX * encode(std::max(light[c], 0.0F)));
  }
  return rgb;
}

}  // namespace

bool is_hdr(const FrameInfo& info) {
  return info.is(ColourModel::kYuv) &&
         (info.transfer == AVCOL_TRC_SMPTE2084 || info.transfer == AVCOL_TRC_ARIB_STD_B67);
}

VideoFrame tone_mapped(const VideoFrame& hdr) {
  const bool hlg = hdr.info().transfer == AVCOL_TRC_ARIB_STD_B67;
  const cv::Matx33f narrow = between_primaries(hdr.info().primaries, AVCOL_PRI_BT709);
  const auto mix = [&](const cv::Vec3f& light) {
    const cv::Vec3f shown = hlg ? Hlg::kPeak * Hlg::with_gamma(light, Hlg::kGamma) : light;
    return bent(narrow * shown, [](float over) { return over / (1 + over); });
  };
  VideoFrame picture = from_decoded(regraded(hdr, hlg ? Hlg::decode : Pq::decode, mix,
                                             [](float light) { return std::pow(light, 1 / kDisplayGamma); }));
  picture.time = hdr.time;
  picture.duration = hdr.duration;
  picture.alpha = hdr.alpha;
  return picture;
}

VideoFrame tone_unmapped(const VideoFrame& picture, const FrameInfo& hdr) {
  const bool hlg = hdr.transfer == AVCOL_TRC_ARIB_STD_B67;
  const cv::Matx33f widen = between_primaries(AVCOL_PRI_BT709, hdr.primaries);
  const auto mix = [&](const cv::Vec3f& light) {
    const cv::Vec3f shown = widen * bent(light, [](float over) { return over / std::max(1 - over, 1 / Pq::kPeak); });
    return hlg ? Hlg::with_gamma(shown / Hlg::kPeak, 1 / Hlg::kGamma) : shown;
  };
  const auto decode = [](float value) { return std::pow(value, kDisplayGamma); };
  return from_deep_rgb(*regraded(picture, decode, mix, hlg ? Hlg::encode : Pq::encode), hdr);
}

}  // namespace rpca::io
