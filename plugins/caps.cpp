#include "plugins/caps.hpp"

#include <gst/video/video.h>

#include "plugins/video.hpp"

namespace rpca::gst {
namespace {

constexpr std::array kAlphaFormats{GST_VIDEO_FORMAT_RGBA, GST_VIDEO_FORMAT_BGRA, GST_VIDEO_FORMAT_ARGB,
                                   GST_VIDEO_FORMAT_ABGR, GST_VIDEO_FORMAT_AYUV, GST_VIDEO_FORMAT_A420};

CapsPtr alpha_caps() { return CapsPtr{gst_video_make_raw_caps(kAlphaFormats.data(), kAlphaFormats.size())}; }

CapsPtr mask_caps() {
  return CapsPtr{gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING, "GRAY8", "colorimetry", G_TYPE_STRING,
                                     kGreyColorimetry, nullptr)};
}

/// `caps` with their size, rate, aspect and interlacing, in the pixel formats of `formats`.
CapsPtr reformatted(GstCaps* caps, const CapsPtr& formats) {
  const CapsPtr shapes{gst_caps_copy(caps)};
  for (guint i = 0; i < gst_caps_get_size(shapes.get()); ++i) {
    gst_structure_remove_fields(gst_caps_get_structure(shapes.get(), i), "format", "colorimetry", "chroma-site",
                                nullptr);
  }
  return intersect(shapes.get(), formats.get());
}

CapsPtr merge(CapsPtr first, CapsPtr second) { return CapsPtr{gst_caps_merge(first.release(), second.release())}; }

const GstVideoFormatInfo* fixed_format(const GstStructure* structure) {
  const char* name = gst_structure_get_string(structure, "format");
  return name != nullptr ? gst_video_format_get_info(gst_video_format_from_string(name)) : nullptr;
}

CapsPtr with_grey_colorimetry(GstCaps* caps) {
  CapsPtr result{gst_caps_copy(caps)};
  for (guint i = 0; i < gst_caps_get_size(result.get()); ++i) {
    GstStructure* structure = gst_caps_get_structure(result.get(), i);
    if (const auto* format = fixed_format(structure); format != nullptr && GST_VIDEO_FORMAT_INFO_IS_GRAY(format)) {
      gst_structure_set(structure, "colorimetry", G_TYPE_STRING, kGreyColorimetry, nullptr);
    }
  }
  return result;
}

bool takes_only_alpha(GstCaps* wanted) {
  for (const PixelFormat& pixel : pixel_formats()) {
    const TextPtr name{g_strndup(pixel.name.data(), pixel.name.size())};
    const CapsPtr one{gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING, name.get(), nullptr)};
    if (!pixel.has_alpha && gst_caps_can_intersect(wanted, one.get())) return false;
  }
  return true;
}

/// YUV that stays YUV keeps its range and matrix, where downstream allows.
void keep_colorimetry(GstCaps* input, GstCaps* output) {
  const GstVideoInfo from = parse_caps(input);
  GstStructure* to = gst_caps_get_structure(output, 0);
  if (!GST_VIDEO_INFO_IS_YUV(&from) || !GST_VIDEO_FORMAT_INFO_IS_YUV(fixed_format(to)) ||
      gst_structure_has_field(to, "colorimetry"))
    return;
  if (const TextPtr colorimetry{gst_video_colorimetry_to_string(&from.colorimetry)}) {
    gst_structure_set(to, "colorimetry", G_TYPE_STRING, colorimetry.get(), nullptr);
  }
}

}  // namespace

CapsPtr intersect(GstCaps* first, GstCaps* second) {
  return CapsPtr{first != nullptr ? gst_caps_intersect_full(first, second, GST_CAPS_INTERSECT_FIRST)
                                  : gst_caps_ref(second)};
}

CapsPtr output_caps(Output output, GstCaps* inputs) {
  if (output == Output::kMask) return reformatted(inputs, mask_caps());
  CapsPtr same = with_grey_colorimetry(inputs);
  return output == Output::kForeground ? merge(std::move(same), reformatted(inputs, alpha_caps())) : std::move(same);
}

CapsPtr input_caps(Output output, GstCaps* wanted) {
  const CapsPtr supported = supported_caps();
  const auto any_input_for = [&](const CapsPtr& made) {
    return reformatted(intersect(wanted, made.get()).get(), supported);
  };
  if (output == Output::kMask) return any_input_for(mask_caps());
  CapsPtr same = intersect(wanted, supported.get());
  if (output == Output::kForeground && takes_only_alpha(wanted))
    return merge(std::move(same), any_input_for(alpha_caps()));
  return same;
}

Choice choose_caps(Output output, GstCaps* input, GstCaps* wanted) {
  CapsPtr offered = output_caps(output, input);
  if (output == Output::kForeground && takes_only_alpha(wanted)) {
    CapsPtr shared = intersect(intersect(offered.get(), alpha_caps().get()).get(), wanted);
    if (!gst_caps_is_empty(shared.get())) {
      CapsPtr fixed{gst_caps_make_writable(gst_caps_fixate(shared.release()))};
      keep_colorimetry(input, fixed.get());
      return {std::move(fixed), true};
    }
  }
  return {CapsPtr{gst_caps_truncate(offered.release())}, false};
}

}  // namespace rpca::gst
