// rpca and rpcasplit separate the video of a fixed camera into background and foreground.
//
//   gst-launch-1.0 v4l2src ! videoconvert ! rpca output=background ! videoconvert ! autovideosink
//   gst-launch-1.0 filesrc location=in.mp4 ! decodebin ! videoconvert ! rpcasplit name=s
//       s.background ! videoconvert ! autovideosink  s.foreground ! videoconvert ! autovideosink
//
// Both are one base class around a FrameStream, and differ only in their source pads. This file is the GObject side: it
// takes ownership of what C hands in, and lets no exception travel back.

#include <exception>

#include "plugins/debug.hpp"
#include "plugins/frame_stream.hpp"
#include "plugins/properties.hpp"
#include "plugins/queries.hpp"
#include "plugins/queued_pusher.hpp"
#include "plugins/video.hpp"

GST_DEBUG_CATEGORY(rpca_debug);

namespace rpca::gst {
namespace {

constexpr const char* kCategories = "Filter/Analyzer/Video";
constexpr const char* kAuthor = "The gst-rpca developers";
constexpr Output kDefaultOutput = Output::kForeground;

struct Instance {
  GstElement element;
  FrameStream* stream;
};

GstElementClass* parent_class = nullptr;

FrameStream& stream(gpointer element) { return *static_cast<Instance*>(element)->stream; }

template <class Result, class Work>
Result post_errors(gpointer element, Result on_error, Work work) noexcept {
  try {
    return work(stream(element));
  } catch (const std::exception& error) {
    stream(element).fail(error);
    return on_error;
  }
}

GstFlowReturn chain(GstPad* /*pad*/, GstObject* parent, GstBuffer* raw) noexcept {
  BufferPtr frame{raw};
  return post_errors(parent, GST_FLOW_ERROR, [&](FrameStream& self) { return self.process(std::move(frame)); });
}

gboolean sink_event(GstPad* /*pad*/, GstObject* parent, GstEvent* raw) noexcept {
  EventPtr event{raw};
  return post_errors(parent, false, [&](FrameStream& self) { return self.sink_event(std::move(event)); });
}

gboolean source_event(GstPad* pad, GstObject* parent, GstEvent* raw) noexcept {
  EventPtr event{raw};
  return post_errors(parent, false, [&](FrameStream& self) { return self.source_event(pad, std::move(event)); });
}

gboolean sink_query(GstPad* pad, GstObject* parent, GstQuery* query) noexcept {
  return post_errors(parent, false, [&](FrameStream& self) { return answer_sink_query(self, pad, query); });
}

gboolean source_query(GstPad* pad, GstObject* parent, GstQuery* query) noexcept {
  return post_errors(parent, false, [&](FrameStream& self) { return answer_source_query(self, pad, query); });
}

GstStateChangeReturn change_state(GstElement* element, GstStateChange transition) noexcept {
  return post_errors(element, GST_STATE_CHANGE_FAILURE, [&](FrameStream& self) {
    if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) self.start();
    const GstStateChangeReturn result = parent_class->change_state(element, transition);
    if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) self.stop();
    return result;
  });
}

/// Called once the source pads are inactive, and before the wait for the streaming thread.
gboolean activate_sink(GstPad* /*pad*/, GstObject* parent, GstPadMode mode, gboolean active) noexcept {
  if (!active && parent != nullptr) stream(parent).session().cancel();
  return mode == GST_PAD_MODE_PUSH;
}

void reset(GstElement* element) noexcept { stream(element).controls().request_reset(); }

gboolean save(GstElement* element) noexcept {
  try {
    const bool saved = stream(element).session().save();
    GST_INFO_OBJECT(element, "%s, on the save signal", saved ? "saved the model" : "nothing to save, or no save-model");
    return saved;
  } catch (const std::exception& error) {
    post_warning(element, error.what());
    return FALSE;
  }
}

void add_template(gpointer type, const char* name, GstPadDirection direction, const CapsPtr& caps) {
  gst_element_class_add_pad_template(GST_ELEMENT_CLASS(type),
                                     gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps.get()));
}

GstPad* new_pad(gpointer type, const char* name) {
  return gst_pad_new_from_template(gst_element_class_get_pad_template(GST_ELEMENT_CLASS(type), name), name);
}

GstPad* add_source_pad(GTypeInstance* instance, gpointer type, const char* name) {
  GstPad* pad = new_pad(type, name);
  gst_pad_set_event_function(pad, source_event);
  gst_pad_set_query_function(pad, source_query);
  gst_element_add_pad(GST_ELEMENT(instance), pad);
  return pad;
}

void init_base_class(gpointer type, gpointer /*data*/) noexcept {
  parent_class = GST_ELEMENT_CLASS(g_type_class_peek_parent(type));
  GST_ELEMENT_CLASS(type)->change_state = change_state;
  add_template(type, "sink", GST_PAD_SINK, supported_caps());

  GObjectClass* object = G_OBJECT_CLASS(type);
  object->set_property = [](GObject* self, guint id, const GValue* value, GParamSpec* /*spec*/) noexcept {
    post_errors(self, false, [&](FrameStream& owner) {
      write_property(owner.controls(), id, value);
      return true;
    });
  };
  object->get_property = [](GObject* self, guint id, GValue* value, GParamSpec* /*spec*/) noexcept {
    post_errors(self, false, [&](FrameStream& owner) {
      read_property(owner.controls(), id, value);
      return true;
    });
  };
  object->finalize = [](GObject* self) noexcept {
    delete &stream(self);
    G_OBJECT_CLASS(parent_class)->finalize(self);
  };
  install_properties(object);

  const auto action = static_cast<GSignalFlags>(G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION);
  g_signal_new_class_handler("reset", G_TYPE_FROM_CLASS(type), action, G_CALLBACK(reset), nullptr, nullptr, nullptr,
                             G_TYPE_NONE, 0);
  g_signal_new_class_handler("save", G_TYPE_FROM_CLASS(type), action, G_CALLBACK(save), nullptr, nullptr, nullptr,
                             G_TYPE_BOOLEAN, 0);
}

void init_base(GTypeInstance* instance, gpointer type) noexcept {
  GstPad* sink = new_pad(type, "sink");
  reinterpret_cast<Instance*>(instance)->stream =
      new FrameStream{GST_ELEMENT(instance), sink};  // NOLINT(bugprone-unhandled-exception-at-new): GLib aborts too
  gst_pad_set_chain_function(sink, chain);
  gst_pad_set_event_function(sink, sink_event);
  gst_pad_set_query_function(sink, sink_query);
  gst_pad_set_activatemode_function(sink, activate_sink);
  GST_PAD_SET_ACCEPT_TEMPLATE(sink);
  gst_element_add_pad(GST_ELEMENT(instance), sink);
}

void init_filter_class(gpointer type, gpointer /*data*/) noexcept {
  gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(type), "Robust PCA background subtractor", kCategories,
                                        "Gives the background, foreground or mask of a fixed camera's video", kAuthor);
  add_template(type, "src", GST_PAD_SRC, output_caps(Output::kForeground, supported_caps().get()));

  GObjectClass* object = G_OBJECT_CLASS(type);
  object->set_property = [](GObject* self, guint /*id*/, const GValue* value, GParamSpec* /*spec*/) noexcept {
    stream(self).pads().front().select(static_cast<Output>(g_value_get_enum(value)));
  };
  object->get_property = [](GObject* self, guint /*id*/, GValue* value, GParamSpec* /*spec*/) noexcept {
    g_value_set_enum(value, static_cast<int>(stream(self).pads().front().selected()));
  };
  g_object_class_install_property(
      object, 1,
      g_param_spec_enum(
          "output", "output", "What the source pad carries.", output_type(), static_cast<int>(kDefaultOutput),
          static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)));
}

void init_filter(GTypeInstance* instance, gpointer type) noexcept {
  GstPad* pad = add_source_pad(instance, type, "src");
  stream(instance).add_pad(pad, kDefaultOutput, std::make_unique<DirectPusher>(pad));
}

void init_split_class(gpointer type, gpointer /*data*/) noexcept {
  gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(type), "Robust PCA background stream", kCategories,
                                        "Splits a fixed camera's video into background, foreground and mask streams",
                                        kAuthor);
  for (const OutputName& row : kOutputs)
    add_template(type, row.name, GST_PAD_SRC, output_caps(row.output, supported_caps().get()));
}

void init_split(GTypeInstance* instance, gpointer type) noexcept {
  const auto group = std::make_shared<QueuedPusher::Group>();
  for (const OutputName& row : kOutputs) {
    GstPad* pad = add_source_pad(instance, type, row.name);
    stream(instance).add_pad(pad, row.output, std::make_unique<QueuedPusher>(GST_ELEMENT(instance), pad, group));
  }
}

GType define(GType parent, const char* name, GClassInitFunc init_class, GInstanceInitFunc init, GTypeFlags flags = {}) {
  return g_type_register_static_simple(parent, name, sizeof(GstElementClass), init_class, sizeof(Instance), init,
                                       flags);
}

gboolean register_elements(GstPlugin* plugin) {
  GST_DEBUG_CATEGORY_INIT(rpca_debug, "rpca", 0, "background subtraction by robust PCA");
  static const GType base = define(GST_TYPE_ELEMENT, "GstRpcaBase", init_base_class, init_base, G_TYPE_FLAG_ABSTRACT);
  static const GType filter = define(base, "GstRpca", init_filter_class, init_filter);
  static const GType split = define(base, "GstRpcaSplit", init_split_class, init_split);
  return gst_element_register(plugin, "rpca", GST_RANK_NONE, filter) &&
         gst_element_register(plugin, "rpcasplit", GST_RANK_NONE, split);
}

}  // namespace
}  // namespace rpca::gst

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, rpca, "Background and foreground streams by robust PCA",
                  rpca::gst::register_elements, VERSION, "MIT/X11", PACKAGE, "Unknown package origin")
