// An application around the rpca element: prints the boxes on each frame and the motion messages on the bus.
//
//   g++ -std=c++20 boxes.cpp $(pkg-config --cflags --libs gstreamer-video-1.0)
//   ./a.out campus.mp4
#include <gst/video/video.h>

namespace {

double seconds(GstClockTime time) { return static_cast<double>(time) / GST_SECOND; }

void print_boxes(GstElement* /*sink*/, GstBuffer* frame, GstPad* /*pad*/, gpointer /*data*/) {
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(frame, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    const auto* box = reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
    g_print("%.2f s: box %ux%u at %u,%u, id %d\n", seconds(GST_BUFFER_PTS(frame)), box->w, box->h, box->x, box->y,
            box->id);
  }
}

/// Every kind of event has these fields.
void print_event(const GstStructure* event) {
  GstClockTime time = 0;
  double area = 0;
  gst_structure_get(event, "timestamp", G_TYPE_UINT64, &time, "area", G_TYPE_DOUBLE, &area, nullptr);
  g_print("%.2f s: %s, %.1f%% of the frame\n", seconds(time), gst_structure_get_name(event), 100 * area);
}

/// Returns the error that ended the stream, if any.
GError* play(GstElement* pipeline) {
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  GError* error = nullptr;
  while (error == nullptr) {
    g_autoptr(GstMessage) message = gst_bus_timed_pop(bus, GST_CLOCK_TIME_NONE);
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS) break;
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) gst_message_parse_error(message, &error, nullptr);
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ELEMENT && g_str_equal(GST_MESSAGE_SRC_NAME(message), "detector")) {
      print_event(gst_message_get_structure(message));
    }
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return error;
}

}  // namespace

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  if (argc != 2) {
    g_printerr("usage: boxes VIDEO\n");
    return 1;
  }
  g_autoptr(GError) error = nullptr;
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "filesrc name=file ! decodebin ! videoconvert ! rpca name=detector ! fakesink name=sink signal-handoffs=true",
      &error);
  if (error == nullptr) {
    gst_child_proxy_set(GST_CHILD_PROXY(pipeline), "file::location", argv[1], nullptr);
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
    g_signal_connect(sink, "handoff", G_CALLBACK(print_boxes), nullptr);
    error = play(pipeline);
  }
  if (error == nullptr) return 0;
  g_printerr("%s\n", error->message);
  return 1;
}
