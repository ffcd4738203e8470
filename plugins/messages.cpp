#include "plugins/messages.hpp"

#include <new>
#include <stdexcept>

#include "plugins/debug.hpp"
#include "plugins/structures.hpp"

namespace rpca::gst {
namespace {

void post(GstElement* element, GstMessageType type, GQuark domain, int code, const char* text) {
  GST_WARNING_OBJECT(element, "%s: %s", gst_message_type_get_name(type), text);
  // File names need not be UTF-8, but messages must be.
  gst_element_message_full(element, type, domain, code, g_utf8_make_valid(text, -1), nullptr, __FILE__, G_STRFUNC,
                           __LINE__);
}

}  // namespace

void post_error(GstElement* element, const std::exception& error) {
  if (dynamic_cast<const std::invalid_argument*>(&error) != nullptr) {
    post(element, GST_MESSAGE_ERROR, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, error.what());
  } else {
    const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    post(element, GST_MESSAGE_ERROR, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED,
         no_memory ? "out of memory" : error.what());
  }
}

void post_flow_error(GstElement* element, GstFlowReturn flow) { GST_ELEMENT_FLOW_ERROR(element, flow); }

void post_warning(GstElement* element, const std::string& text) {
  post(element, GST_MESSAGE_WARNING, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED, text.c_str());
}

void post_motion(GstElement* element, std::span<const MotionEvent> events, const Timeline& timeline) {
  for (const MotionEvent& event : events) {
    const Stamp stamp = timeline.stamp_at(event.time);
    GstStructure* structure = gst_structure_new(std::string{name(event.kind)}.c_str(), "timestamp", G_TYPE_UINT64,
                                                stamp.timestamp, "stream-time", G_TYPE_UINT64, stamp.stream_time,
                                                "running-time", G_TYPE_UINT64, stamp.running_time, nullptr);
    // Every kind has these, so that one handler can read them all.
    set_fields(structure, {{"duration", Field::Duration{}}, {"area", Field::Real{}}, {"boxes", std::vector<Record>{}}},
               timeline);
    set_fields(structure, fields(event), timeline);
    GST_INFO_OBJECT(element, "posting %" GST_PTR_FORMAT, structure);
    gst_element_post_message(element, gst_message_new_element(GST_OBJECT(element), structure));
  }
}

void post_drop(GstElement* element, const GstBuffer& frame, const Timeline& timeline, double lateness,
               const Stats& stats) {
  const Stamp stamp = timeline.stamp(frame.pts);
  GstMessage* message = gst_message_new_qos(GST_OBJECT(element), TRUE, stamp.running_time, stamp.stream_time,
                                            stamp.timestamp, frame.duration);
  constexpr int kFullQuality = 1'000'000;
  gst_message_set_qos_values(message, static_cast<gint64>(lateness * GST_SECOND), 1.0, kFullQuality);
  gst_message_set_qos_stats(message, GST_FORMAT_BUFFERS, stats.frames, stats.drops);
  gst_element_post_message(element, message);
}

GstStructure* describe(const Stats& stats) {
  const EngineStats& engine = stats.engine;
  return gst_structure_new("application/x-rpca-stats", "frames", G_TYPE_UINT64, guint64{stats.frames}, "drops",
                           G_TYPE_UINT64, guint64{stats.drops}, "solves", G_TYPE_UINT64,
                           static_cast<guint64>(engine.solves), "samples", G_TYPE_INT, engine.samples, "rank",
                           G_TYPE_INT, engine.rank, "solve-time", G_TYPE_DOUBLE, engine.solve_seconds, "model-age",
                           G_TYPE_DOUBLE, engine.model_age, nullptr);
}

}  // namespace rpca::gst
