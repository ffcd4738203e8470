#include "media/pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "media/picture.hpp"

namespace rpca::cli {

Pipeline::Pipeline(const std::string& description) {
  start_gstreamer();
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
  std::string text = error->message;
  if (text.ends_with('.')) text.pop_back();
  const char* source = GST_IS_ELEMENT(message->src) ? gst_element_get_metadata(GST_ELEMENT(message->src), "klass") : "";
  return Problem{fatal, error->domain, error->code, text, source != nullptr ? source : ""};
}

GstClockTime to_clock_time(double seconds) { return std::llround(std::clamp(seconds, 0.0, 9e9) * GST_SECOND); }

double to_seconds(GstClockTime time) {
  return GST_CLOCK_TIME_IS_VALID(time) ? static_cast<double>(time) / GST_SECOND
                                       : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace rpca::cli
