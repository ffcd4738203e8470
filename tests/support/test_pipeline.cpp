#include "support/test_pipeline.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <stdexcept>
#include <thread>

#include "plugins/caps.hpp"
#include "plugins/video.hpp"

namespace rpca::test {
namespace {

/// SIGALRM ends the program, whose last line of output then names the test.
class Watchdog : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& /*test*/) override { alarm(kSeconds); }
  void OnTestEnd(const testing::TestInfo& /*test*/) override { alarm(0); }

  static constexpr unsigned kSeconds = 240;
};

class GStreamer : public testing::Environment {
  void SetUp() override {
    gst_init(nullptr, nullptr);
    g_log_set_always_fatal(static_cast<GLogLevelFlags>(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL));
    testing::UnitTest::GetInstance()->listeners().Append(new Watchdog);
  }
};

[[maybe_unused]] const auto* const kEnvironment = testing::AddGlobalTestEnvironment(new GStreamer);

template <class Made>
Made* parsed(Made* made, GError* error) {
  if (error != nullptr) throw std::invalid_argument(gst::ErrorPtr { error } -> message);
  return made;
}

}  // namespace

void wait_until(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::milliseconds{1});
}

GstVideoInfo video_info(const VideoFormat& format, int fps) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, gst_video_format_from_string(std::string{format.pixel->name}.c_str()), format.width,
                            format.height);
  if (format.full_range) info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  info.fps_n = fps;
  return info;
}

gst::BufferPtr make_buffer(const Frame& frame, const GstVideoInfo& info) {
  gst::BufferPtr buffer{gst_buffer_new_allocate(nullptr, info.size, nullptr)};
  gst_buffer_memset(buffer.get(), 0, 0xAB, info.size);
  copy_frame(frame.format(), frame.view(), gst::MappedFrame{buffer.get(), info, GST_MAP_WRITE}.view());
  return buffer;
}

Frame Shot::pixels() const {
  return {gst::video_format(info), gst::MappedFrame{buffer.get(), info, GST_MAP_READ}.view()};
}

Tap::Tap(GstPad* pad, bool keep_frames) : pad_{GST_PAD(gst_object_ref(pad))}, keep_frames_{keep_frames} {
  const auto record = [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer self) {
    static_cast<Tap*>(self)->record(GST_MINI_OBJECT(info->data));
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(pad,
                    static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH),
                    record, this, nullptr);
}

void Tap::record(GstMiniObject* object) {
  const std::lock_guard lock{mutex_};
  if (!log_.empty()) log_ += ' ';
  if (GST_IS_BUFFER(object)) {
    log_ += "frame";
    timestamps_.push_back(GST_BUFFER_PTS(object));
    if (keep_frames_) shots_.push_back({gst::BufferPtr{gst_buffer_copy_deep(GST_BUFFER(object))}, info_});
    return;
  }
  log_ += GST_EVENT_TYPE_NAME(object);
  if (GST_EVENT_TYPE(object) == GST_EVENT_CAPS && keep_frames_) {
    GstCaps* caps = nullptr;
    gst_event_parse_caps(GST_EVENT(object), &caps);
    info_ = gst::parse_caps(caps);
  }
}

int Tap::count() const { return static_cast<int>(timestamps().size()); }

std::vector<GstClockTime> Tap::timestamps() const {
  const std::lock_guard lock{mutex_};
  return timestamps_;
}

std::string Tap::log() const {
  const std::lock_guard lock{mutex_};
  return log_;
}

TestPipeline::TestPipeline(const std::string& description) {
  GError* error = nullptr;
  GstElement* made = gst_parse_launch(("pipeline. ( " + description + " )").c_str(), &error);
  pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(parsed(made, error))));
  const auto keep = [](GstBus* /*bus*/, GstMessage* message, gpointer data) {
    auto& self = *static_cast<TestPipeline*>(data);
    const std::lock_guard lock{self.mutex_};
    self.messages_.emplace_back(message);
    return GST_BUS_DROP;
  };
  gst_bus_set_sync_handler(GST_ELEMENT_BUS(get()), keep, this, nullptr);
}

TestPipeline::~TestPipeline() {
  set_state(GST_STATE_NULL);
  gst_bus_set_sync_handler(GST_ELEMENT_BUS(get()), nullptr, nullptr, nullptr);
}

GstElement* TestPipeline::operator[](const std::string& name) const {
  const gst::ObjectPtr<GstElement> element{gst_bin_get_by_name(GST_BIN(get()), name.c_str())};
  if (!element) throw std::invalid_argument("no element is named " + name);
  return element.get();
}

GstPad* TestPipeline::pad(const std::string& element, const std::string& name) const {
  const gst::ObjectPtr<GstPad> pad{gst_element_get_static_pad((*this)[element], name.c_str())};
  return pad.get();
}

void TestPipeline::set(const std::string& element, const std::string& property, const std::string& value) const {
  gst_util_set_object_arg(G_OBJECT((*this)[element]), property.c_str(), value.c_str());
}

GstElement* TestPipeline::add(const std::string& description) const {
  GError* error = nullptr;
  GstElement* bin = gst_parse_bin_from_description(description.c_str(), TRUE, &error);
  gst_bin_add(GST_BIN(get()), parsed(bin, error));
  gst_element_sync_state_with_parent(bin);
  return bin;
}

Tap& TestPipeline::tap(const std::string& element, bool keep_frames) {
  return taps_.emplace_back(pad(element, "sink"), keep_frames);
}

void TestPipeline::probe(GstPad* pad, GstPadProbeType kinds,
                         std::function<GstPadProbeReturn(GstPadProbeInfo&)> callback) const {
  using Callback = decltype(callback);
  gst_pad_add_probe(
      pad, kinds,
      [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer data) { return (*static_cast<Callback*>(data))(*info); },
      new Callback{std::move(callback)}, [](gpointer data) { delete static_cast<Callback*>(data); });
}

std::string TestPipeline::finish() const {
  wait_until([&] { return !messages(GST_MESSAGE_EOS).empty() || !messages(GST_MESSAGE_ERROR).empty(); });
  const std::vector<std::string> errors = texts(GST_MESSAGE_ERROR);
  return errors.empty() ? "" : errors.front();
}

std::string TestPipeline::run() const {
  set_state(GST_STATE_PLAYING);
  return finish();
}

std::vector<GstMessage*> TestPipeline::messages(GstMessageType type) const {
  const std::lock_guard lock{mutex_};
  std::vector<GstMessage*> found;
  for (const gst::MessagePtr& message : messages_) {
    if (message->type == type) found.push_back(message.get());
  }
  return found;
}

std::vector<std::string> TestPipeline::texts(GstMessageType type) const {
  std::vector<std::string> found;
  for (GstMessage* message : messages(type)) {
    GError* error = nullptr;
    (type == GST_MESSAGE_ERROR ? gst_message_parse_error : gst_message_parse_warning)(message, &error, nullptr);
    found.emplace_back(gst::ErrorPtr { error } -> message);
  }
  return found;
}

std::vector<const GstStructure*> TestPipeline::events(const std::string& name) const {
  std::vector<const GstStructure*> found;
  for (GstMessage* message : messages(GST_MESSAGE_ELEMENT)) {
    if (gst_message_has_name(message, name.c_str())) found.push_back(gst_message_get_structure(message));
  }
  return found;
}

double TestPipeline::stat(const std::string& field) const {
  GstStructure* stats = nullptr;
  g_object_get((*this)["e"], "stats", &stats, nullptr);
  const gst::StructurePtr owned{stats};
  GValue number = G_VALUE_INIT;
  g_value_transform(gst_structure_get_value(stats, field.c_str()), g_value_init(&number, G_TYPE_DOUBLE));
  return g_value_get_double(&number);
}

FedPipeline::FedPipeline(const std::string& description, bool live)
    : TestPipeline{description}, source_{GST_PAD(gst_object_ref_sink(gst_pad_new("feed", GST_PAD_SRC)))} {
  const auto answer = [](GstPad* pad, GstObject* parent, GstQuery* query) -> gboolean {
    if (query->type == GST_QUERY_CAPS) {
      GstCaps* filter = nullptr;
      gst_query_parse_caps(query, &filter);
      gst_query_set_caps_result(query, gst::intersect(filter, GST_CAPS_ANY).get());
      return TRUE;
    }
    if (query->type != GST_QUERY_LATENCY) return gst_pad_query_default(pad, parent, query);
    gst_query_set_latency(query, GPOINTER_TO_INT(pad->querydata), 0, GST_CLOCK_TIME_NONE);
    return TRUE;
  };
  gst_pad_set_query_function_full(source(), answer, GINT_TO_POINTER(live), nullptr);
  gst_pad_set_event_function(source(), [](GstPad* /*pad*/, GstObject* /*parent*/, GstEvent* event) -> gboolean {
    gst_event_unref(event);
    return TRUE;
  });
  gst_pad_link(source(), pad("e", "sink"));
}

FedPipeline::~FedPipeline() { set_state(GST_STATE_NULL); }

void FedPipeline::start(const GstVideoInfo& info) {
  gst_pad_set_active(source(), FALSE);
  gst_pad_set_active(source(), TRUE);
  set_state(GST_STATE_PLAYING);
  send(gst_event_new_stream_start("feed"));
  set_caps(info);
  send_segment();
}

bool FedPipeline::set_caps(const GstVideoInfo& info) {
  info_ = info;
  return send(gst_event_new_caps(gst::CapsPtr{gst_video_info_to_caps(&info)}.get()));
}

void FedPipeline::send_segment(GstClockTime start) const {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.start = segment.time = start;
  send(gst_event_new_segment(&segment));
}

void FedPipeline::flush() const {
  send(gst_event_new_flush_start());
  send(gst_event_new_flush_stop(TRUE));
  send_segment();
}

gst::BufferPtr FedPipeline::frame(const SyntheticScene& scene, int index) const {
  gst::BufferPtr buffer = make_buffer(scene.frame(index), info_);
  const auto at = [&](int i) { return static_cast<GstClockTime>(std::llround(scene.time(i) * GST_SECOND)); };
  buffer->pts = at(index);
  buffer->duration = at(index + 1) - at(index);
  buffer->offset = index;
  return buffer;
}

GstFlowReturn FedPipeline::push(const SyntheticScene& scene, int first, int end) const {
  GstFlowReturn flow = GST_FLOW_OK;
  for (int i = first; i < end && flow == GST_FLOW_OK; ++i) flow = push(frame(scene, i));
  return flow;
}

std::string FedPipeline::end() const {
  // A pipeline that has failed does not go on to PLAYING, so its sink would hold this thread for ever.
  if (messages(GST_MESSAGE_ERROR).empty()) send(gst_event_new_eos());
  return finish();
}

std::string FedPipeline::play(const SyntheticScene& scene, int frames) {
  start(scene);
  push(scene, 0, frames);
  return end();
}

std::string all_pads() {
  std::string description;
  for (const gst::OutputName& row : gst::kOutputs)
    description += std::string{" e."} + row.name + " ! fakesink name=" + row.name;
  return description;
}

}  // namespace rpca::test
