#include <fmt/core.h>
#include <gst/app/gstappsrc.h>
#include <gst/video/video.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "cli/console.hpp"
#include "cli/signals.hpp"
#include "commands/common/output.hpp"

namespace rpca::cli {
namespace {

// The only part of the command that uses GStreamer.
class Window final : public Output {
 public:
  explicit Window(bool live) : live_{live} {
    gst_init(nullptr, nullptr);
    g_autoptr(GError) error = nullptr;
    pipeline_ = gst_parse_launch_full(
        "appsrc name=frames format=time max-buffers=2 leaky-type=downstream ! videoconvertscale ! autovideosink "
        "sync=false",
        nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
    if (pipeline_ == nullptr)
      throw std::runtime_error(fmt::format("--show lacks a GStreamer plugin: {}", error->message));
    source_ = GST_APP_SRC(gst_bin_get_by_name(GST_BIN(pipeline_), "frames"));
    gst_element_set_state(pipeline_, GST_STATE_PLAYING);
  }

  ~Window() override {
    gst_element_set_state(pipeline_, GST_STATE_NULL);
    gst_object_unref(source_);
    gst_object_unref(pipeline_);
  }

  void write(const io::VideoFrame& frame) override {
    if (stop_requested()) return;
    if (!live_) keep_pace(frame.time);
    show(frame);
    g_autoptr(GstMessage) failure = gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline_), GST_MESSAGE_ERROR);
    if (failure == nullptr) return;
    // A closed window is an error of the sink's. The other outputs should still be finished.
    g_autoptr(GError) error = nullptr;
    gst_message_parse_error(failure, &error, nullptr);
    say(fmt::format("the window stopped: {}", error->message));
    static_cast<void>(std::raise(SIGINT));
  }

  void finish(Ending /*ending*/) override { gst_element_set_state(pipeline_, GST_STATE_NULL); }

 private:
  using Clock = std::chrono::steady_clock;

  void show(const io::VideoFrame& frame) {
    const io::FrameInfo& info = frame.info();
    GstVideoInfo layout;
    gst_video_info_set_format(&layout, GST_VIDEO_FORMAT_I420, info.format.width, info.format.height);
    layout.par_n = info.aspect.num;
    layout.par_d = info.aspect.den;
    layout.colorimetry.matrix = gst_video_color_matrix_from_iso(info.likely_matrix());
    if (info.format.full_range) layout.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
    auto* bytes = static_cast<std::uint8_t*>(g_malloc(layout.size));
    copy_frame(info.format, frame.view(),
               {{bytes, bytes + layout.offset[1], bytes + layout.offset[2]},
                {layout.stride[0], layout.stride[1], layout.stride[2]}});
    g_autoptr(GstCaps) caps = gst_video_info_to_caps(&layout);
    gst_app_src_set_caps(source_, caps);
    gst_app_src_push_buffer(source_, gst_buffer_new_wrapped(bytes, layout.size));
  }

  // Nobody wants to sit through the holes in a recording or the pauses of a time-lapse.
  void keep_pace(double time) {
    const std::chrono::duration<double> step{std::min(time - last_time_, 0.5)};
    due_ = std::max(due_ + std::chrono::duration_cast<Clock::duration>(step), Clock::now());
    last_time_ = time;
    std::this_thread::sleep_until(due_);
  }

  bool live_;
  double last_time_ = 0;
  Clock::time_point due_;
  GstElement* pipeline_ = nullptr;
  GstAppSrc* source_ = nullptr;
};

}  // namespace

std::unique_ptr<Output> open_window(bool live) {
  // Without a display, autovideosink would quietly show the frames to nobody.
  if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr) {
    throw std::runtime_error("--show needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set");
  }
  return std::make_unique<Window>(live);
}

}  // namespace rpca::cli
