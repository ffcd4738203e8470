#include "plugins/queries.hpp"

#include <algorithm>

#include "plugins/caps.hpp"
#include "plugins/debug.hpp"
#include "plugins/video.hpp"

namespace rpca::gst {
namespace {

bool answer_caps(GstQuery* query, const CapsPtr& caps) {
  GstCaps* filter = nullptr;
  gst_query_parse_caps(query, &filter);
  gst_query_set_caps_result(query, intersect(filter, caps.get()).get());
  return true;
}

/// The inputs that suit every linked pad.
CapsPtr sink_caps(FrameStream& stream, GstPad* sink) {
  CapsPtr caps;
  for (const OutputPad& pad : stream.pads()) {
    const CapsPtr wanted{gst_pad_peer_query_caps(pad.get(), nullptr)};
    if (!gst_caps_is_any(wanted.get())) caps = intersect(caps.get(), input_caps(pad.selected(), wanted.get()).get());
  }
  if (!caps) caps = supported_caps();
  if (gst_caps_is_empty(caps.get())) GST_INFO_OBJECT(sink, "no input suits what is downstream of every pad");
  // The present caps come first, since a change of size or format costs the model.
  CapsPtr current{gst_pad_get_current_caps(sink)};
  if (!current || !gst_caps_can_intersect(current.get(), caps.get())) return caps;
  return CapsPtr{gst_caps_merge(current.release(), caps.release())};
}

/// Every frame is read with its own strides and none is kept, so upstream may allocate as it likes.
bool answer_allocation(GstQuery* query) {
  GstCaps* caps = nullptr;
  gboolean needs_pool = FALSE;
  gst_query_parse_allocation(query, &caps, &needs_pool);
  GstVideoInfo info;
  if (caps == nullptr || !gst_video_info_from_caps(&info, caps)) return false;
  const ObjectPtr<GstBufferPool> pool{needs_pool ? gst_video_buffer_pool_new() : nullptr};
  if (pool) {
    GstStructure* config = gst_buffer_pool_get_config(pool.get());
    gst_buffer_pool_config_set_params(config, caps, info.size, 0, 0);
    if (!gst_buffer_pool_set_config(pool.get(), config)) return false;
  }
  gst_query_add_allocation_pool(query, pool.get(), info.size, 0, 0);
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  return true;
}

}  // namespace

bool answer_sink_query(FrameStream& stream, GstPad* pad, GstQuery* query) {
  switch (query->type) {
    case GST_QUERY_CAPS:
      return answer_caps(query, sink_caps(stream, pad));
    case GST_QUERY_ALLOCATION:
      return answer_allocation(query);
    case GST_QUERY_DRAIN:
      // It asks for upstream's buffers back, and neither we nor anyone after us has any.
      return true;
    default:
      // A serialized query would overtake the frames that are held or queued.
      return !GST_QUERY_IS_SERIALIZED(query) && gst_pad_query_default(pad, GST_OBJECT_PARENT(pad), query);
  }
}

bool answer_source_query(FrameStream& stream, GstPad* pad, GstQuery* query) {
  if (query->type == GST_QUERY_LATENCY) return stream.answer_latency(query);
  if (query->type != GST_QUERY_CAPS) return gst_pad_query_default(pad, GST_OBJECT_PARENT(pad), query);
  const CapsPtr inputs{gst_pad_peer_query_caps(stream.sink(), supported_caps().get())};
  return answer_caps(query,
                     output_caps(std::ranges::find(stream.pads(), pad, &OutputPad::get)->selected(), inputs.get()));
}

}  // namespace rpca::gst
