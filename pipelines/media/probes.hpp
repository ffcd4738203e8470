#pragma once

#include <gst/video/video.h>

#include <string_view>

#include "plugins/handles.hpp"

// For watching the elements that decodebin plugs in.
namespace rpca::cli {

inline void probe_sink_pad(GstElement* element, int type, GstPadProbeCallback callback, gpointer data = nullptr) {
  const gst::ObjectPtr<GstPad> pad{gst_element_get_static_pad(element, "sink")};
  gst_pad_add_probe(pad.get(), static_cast<GstPadProbeType>(type), callback, data, nullptr);
}

/// The same with a member function of `self`.
template <auto Member, class Self>
void probe_sink_pad(GstElement* element, int type, Self* self) {
  const auto call = [](GstPad*, GstPadProbeInfo* probe, gpointer data) {
    return (static_cast<Self*>(data)->*Member)(probe);
  };
  probe_sink_pad(element, type, call, self);
}

[[nodiscard]] inline std::string_view factory_name(GstElement* element) {
  GstElementFactory* factory = gst_element_get_factory(element);
  return factory != nullptr ? GST_OBJECT_NAME(factory) : "";
}

[[nodiscard]] inline bool is_kind(GstElement* element, GstElementFactoryListType kind) {
  GstElementFactory* factory = gst_element_get_factory(element);
  return factory != nullptr && gst_element_factory_list_is_type(factory, kind);
}

[[nodiscard]] inline bool takes_coded_video(GstElement* element) {
  return GST_IS_VIDEO_DECODER(element) ||
         is_kind(element, GST_ELEMENT_FACTORY_TYPE_PARSER | GST_ELEMENT_FACTORY_TYPE_MEDIA_VIDEO);
}

}  // namespace rpca::cli
