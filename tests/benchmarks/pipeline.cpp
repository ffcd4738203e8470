#include "pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "rpca/options.hpp"

namespace rpca::bench {
namespace {

GstVideoFormat gst_format(const VideoFormat& format) {
  return gst_video_format_from_string(std::string{format.pixel->name}.c_str());
}

}  // namespace

Pipeline::Pipeline(const std::string& description) {
  gst_init(nullptr, nullptr);
  const gst::ObjectPtr<GstPlugin> plugin{gst_plugin_load_file(RPCA_PLUGIN_FOLDER "/libgstrpca.so", nullptr)};
  g_autoptr(GError) error = nullptr;
  GstElement* parsed = gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (parsed == nullptr) {
    throw std::runtime_error(fmt::format("a GStreamer plugin is missing or unusable: {}", error->message));
  }
  pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(parsed)));
}

Pipeline::~Pipeline() { gst_element_set_state(get(), GST_STATE_NULL); }

GstElement* Pipeline::element(const char* name) const {
  const gst::ObjectPtr<GstElement> found{gst_bin_get_by_name(GST_BIN(get()), name)};
  return found.get();
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the pipeline
void Pipeline::play() { gst_element_set_state(get(), GST_STATE_PLAYING); }

std::optional<Pipeline::Problem> Pipeline::next_problem(std::chrono::milliseconds patience) {
  constexpr auto kWanted = static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_WARNING | GST_MESSAGE_EOS);
  g_autoptr(GstMessage) message =
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(get()), patience.count() * GST_MSECOND, kWanted);
  if (message == nullptr) return std::nullopt;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS) {
    ended_ = true;
    return std::nullopt;
  }
  const bool fatal = GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR;
  g_autoptr(GError) error = nullptr;
  (fatal ? gst_message_parse_error : gst_message_parse_warning)(message, &error, nullptr);
  return Problem{fatal, error->message};
}

void configure(GstElement* element, const Settings& settings) {
  for (const Option& option : options()) {
    gst_util_set_object_arg(G_OBJECT(element), option.name.data(), option_text(settings, option).c_str());
  }
}

GstClockTime to_clock_time(double seconds) { return std::llround(std::clamp(seconds, 0.0, 9e9) * GST_SECOND); }

gst::CapsPtr caps_of(const io::FrameInfo& info) {
  GstVideoInfo layout;
  gst_video_info_set_format(&layout, gst_format(info.format), info.format.width, info.format.height);
  if (info.format.full_range) layout.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  layout.fps_n = info.rate.num;
  layout.fps_d = info.rate.den;
  return gst::CapsPtr{gst_video_info_to_caps(&layout)};
}

GstBuffer* share(const io::VideoFrame& frame) {
  const VideoFormat& format = frame.format();
  const ConstFrameView view = frame.view();
  GstBuffer* buffer = gst_buffer_new();
  std::array<gsize, GST_VIDEO_MAX_PLANES> offsets{};
  std::array<gint, GST_VIDEO_MAX_PLANES> strides{};
  for (int plane = 0; plane < format.pixel->plane_count(); ++plane) {
    offsets[plane] = gst_buffer_get_size(buffer);
    strides[plane] = static_cast<gint>(view.strides[plane]);
    const gsize bytes = view.strides[plane] * format.plane_rows(plane);
    const auto release = [](gpointer owner) { delete static_cast<io::VideoFrame*>(owner); };
    gst_buffer_append_memory(
        buffer, gst_memory_new_wrapped(GST_MEMORY_FLAG_READONLY, const_cast<std::uint8_t*>(view.planes[plane]), bytes,
                                       0, bytes, new io::VideoFrame{frame}, release));
  }
  gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE, gst_format(format), format.width, format.height,
                                 format.pixel->plane_count(), offsets.data(), strides.data());
  return buffer;
}

FrameFeed::FrameFeed(const io::FrameInfo& info, const std::string& rest)
    : pipeline_{"appsrc name=frames format=time max-bytes=0 ! " + rest},
      source_{GST_APP_SRC(pipeline_.element("frames"))} {
  gst_app_src_set_caps(source_, caps_of(info).get());
}

void FrameFeed::push(const io::VideoFrame& frame) {
  constexpr guint64 kMostQueued = 30;
  while (gst_app_src_get_current_level_buffers(source_) >= kMostQueued) {
    const auto problem = pipeline_.next_problem(std::chrono::milliseconds{2});
    if (problem && problem->fatal) throw std::runtime_error(problem->text);
  }
  GstBuffer* buffer = share(frame);
  GST_BUFFER_PTS(buffer) = to_clock_time(frame.time);
  GST_BUFFER_DURATION(buffer) = to_clock_time(frame.duration);
  gst_app_src_push_buffer(source_, buffer);
}

}  // namespace rpca::bench
