#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "plugins/pictures/decoders.hpp"
#include "plugins/video.hpp"

namespace rpca::gst {

Still decode_with_gstreamer(const std::string& path, std::string_view bytes) {
  // There is no parser for BMP, so its decoder must be pushed the file in one piece.
  const std::string feed =
      bytes.starts_with("BM") ? fmt::format("blocksize={} ! queue", std::min<std::size_t>(bytes.size(), G_MAXINT)) : "";
  const std::string description =
      fmt::format("filesrc name=file {} ! decodebin ! video/x-raw ! fakesink name=sink", feed);
  const PipelinePtr pipeline{gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, nullptr)};
  if (!pipeline) throw std::runtime_error("GStreamer's decodebin is not installed");
  gst_child_proxy_set(GST_CHILD_PROXY(pipeline.get()), "file::location", path.c_str(), nullptr);
  gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);

  constexpr GstClockTime kDecodeTimeout = 60 * GST_SECOND;
  const ObjectPtr<GstBus> bus{gst_element_get_bus(pipeline.get())};
  const MessagePtr outcome{gst_bus_timed_pop_filtered(
      bus.get(), kDecodeTimeout, static_cast<GstMessageType>(GST_MESSAGE_ASYNC_DONE | GST_MESSAGE_ERROR))};
  if (outcome && GST_MESSAGE_TYPE(outcome.get()) == GST_MESSAGE_ERROR) {
    GError* error = nullptr;
    gst_message_parse_error(outcome.get(), &error, nullptr);
    const ErrorPtr owned{error};
    // That error says only "internal data stream error".
    const bool unexplained = g_error_matches(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED);
    throw std::runtime_error(unexplained ? "GStreamer cannot decode this kind of picture" : error->message);
  }
  GstSample* last = nullptr;
  gst_child_proxy_get(GST_CHILD_PROXY(pipeline.get()), "sink::last-sample", &last, nullptr);
  const SamplePtr sample{last};
  if (!sample) throw std::runtime_error("it holds no picture");
  return {BufferPtr{gst_buffer_ref(gst_sample_get_buffer(last))}, parse_caps(gst_sample_get_caps(last))};
}

}  // namespace rpca::gst
