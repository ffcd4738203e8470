#include "media/decoder.hpp"

#include <fmt/core.h>
#include <gst/app/gstappsink.h>

#include <string_view>
#include <utility>

#include "cli/signals.hpp"

namespace rpca::cli {
namespace {

constexpr GstClockTime kPatience = 20 * GST_MSECOND;

// The values of uridecodebin's GstAutoplugSelectResult, which is in no header.
constexpr int kTryFactory = 0;
constexpr int kExposeAsItIs = 1;

int choose_factory(GstElement*, GstPad*, GstCaps*, GstElementFactory* factory, const Track* track) {
  const auto media = *track == Track::kVideo
                         ? GST_ELEMENT_FACTORY_TYPE_MEDIA_AUDIO
                         : GST_ELEMENT_FACTORY_TYPE_MEDIA_VIDEO | GST_ELEMENT_FACTORY_TYPE_MEDIA_IMAGE;
  return gst_element_factory_list_is_type(factory, GST_ELEMENT_FACTORY_TYPE_DECODER | media) ? kExposeAsItIs
                                                                                             : kTryFactory;
}

// Without this a decoder copies each frame whose rows are padded.
GstPadProbeReturn accept_strides(GstPad*, GstPadProbeInfo* probe, gpointer) {
  GstQuery* query = GST_PAD_PROBE_INFO_QUERY(probe);
  if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  return GST_PAD_PROBE_HANDLED;
}

// The demuxers of gst-libav 1.22 tell FFmpeg of the end of the file in a way that makes it ask again for ever. They do
// stop at a read that fails, so the read at the end is made to.
GstPadProbeReturn fail_read_at_end(GstPad* pad, GstPadProbeInfo* probe, gpointer) {
  gint64 size = 0;
  const bool at_end =
      gst_pad_peer_query_duration(pad, GST_FORMAT_BYTES, &size) && std::cmp_greater_equal(probe->offset, size);
  if (!at_end) return GST_PAD_PROBE_PASS;
  GST_PAD_PROBE_INFO_FLOW_RETURN(probe) = GST_FLOW_ERROR;
  return GST_PAD_PROBE_HANDLED;
}

void probe_sink_pad(GstElement* element, int type, GstPadProbeCallback callback, gpointer data = nullptr) {
  const gst::ObjectPtr<GstPad> pad{gst_element_get_static_pad(element, "sink")};
  gst_pad_add_probe(pad.get(), static_cast<GstPadProbeType>(type), callback, data, nullptr);
}

template <class Edit>
void edit_caps_event(GstPadProbeInfo* probe, Edit edit) {
  GstEvent* event = GST_PAD_PROBE_INFO_EVENT(probe);
  if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS) return;
  GstCaps* caps = nullptr;
  gst_event_parse_caps(event, &caps);
  const gst::CapsPtr edited{gst_caps_copy(caps)};
  edit(gst_caps_get_structure(edited.get(), 0));
  probe->data = gst_event_new_caps(edited.get());
  gst_event_unref(event);
}

// matroskademux moves the start of its segment as it meets each track, which shifts the running time. The stamps
// themselves are right, and the same clock for all tracks.
gst::SamplePtr with_plain_segment(GstSample* sample) {
  GstSegment plain;
  gst_segment_init(&plain, GST_FORMAT_TIME);
  return gst::SamplePtr{gst_sample_new(gst_sample_get_buffer(sample), gst_sample_get_caps(sample), &plain, nullptr)};
}

// An MP4 without an edit list shows each frame later than it decodes it, by the delay of its B-frames. qtdemux ends the
// segment without that delay, and the decoder would clip the last frames. With an edit list, start and time differ.
void open_segment_end(GstPadProbeInfo* probe) {
  GstEvent* event = GST_PAD_PROBE_INFO_EVENT(probe);
  GstSegment segment;
  gst_event_copy_segment(event, &segment);
  if (segment.format != GST_FORMAT_TIME || segment.start != segment.time) return;
  segment.stop = GST_CLOCK_TIME_NONE;
  probe->data = gst_event_new_segment(&segment);
  gst_event_set_seqnum(GST_PAD_PROBE_INFO_EVENT(probe), gst_event_get_seqnum(event));
  gst_event_unref(event);
}

std::string explain(const Pipeline::Problem& problem) {
  if (problem.text.starts_with("CONTINUITY")) return "packets are missing";
  if (problem.domain == GST_STREAM_ERROR && problem.code == GST_STREAM_ERROR_TYPE_NOT_FOUND) {
    return "it is no video or picture of a known kind";
  }
  return problem.text;
}

}  // namespace

Decoder::Decoder(const std::string& uri, Track track)
    // Hardware decoders differ in their output, and a file should give the same frames everywhere.
    : track_{track},
      pipeline_{
          "uridecodebin name=source force-sw-decoders=true appsink name=sink sync=false max-buffers=3 "
          "enable-last-sample=false wait-on-eos=false"},
      sink_{pipeline_.element("sink")} {
  GstElement* source = pipeline_.element("source");
  g_object_set(source, "uri", uri.c_str(), nullptr);
  g_signal_connect(source, "autoplug-select", G_CALLBACK(choose_factory), &track_);
  g_signal_connect_swapped(source, "pad-added", G_CALLBACK(+[](Decoder* self, GstPad* pad) { self->on_pad(pad); }),
                           this);
  g_signal_connect_swapped(source, "no-more-pads", G_CALLBACK(+[](Decoder* self) { self->all_pads_seen_ = true; }),
                           this);
  const auto added = +[](Decoder* self, GstBin*, GstElement* element) { self->on_element(element); };
  g_signal_connect_swapped(source, "deep-element-added", G_CALLBACK(added), this);

  if (track == Track::kVideo) {
    const auto on_event = +[](GstPad*, GstPadProbeInfo* probe, gpointer self) {
      static_cast<Decoder*>(self)->on_sink_event(probe);
      return GST_PAD_PROBE_OK;
    };
    probe_sink_pad(sink_, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_event, this);
    probe_sink_pad(sink_, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, accept_strides);
  }
  pipeline_.play();
}

void Decoder::on_element(GstElement* element) {
  GstElementFactory* factory = gst_element_get_factory(element);
  const std::string_view name = factory != nullptr ? GST_OBJECT_NAME(factory) : "";
  if (name == "qtdemux" || name == "matroskademux" || name == "avidemux") seekable_ = true;
  if (name.starts_with("avdemux_"))
    probe_sink_pad(element, GST_PAD_PROBE_TYPE_PULL | GST_PAD_PROBE_TYPE_BLOCK, fail_read_at_end);
  if (name == "matroskademux") matroska_ = true;
  if (factory != nullptr && gst_element_factory_list_is_type(factory, GST_ELEMENT_FACTORY_TYPE_DEMUXER)) {
    const std::scoped_lock lock{mutex_};
    demuxer_.reset(GST_ELEMENT(gst_object_ref(element)));
  }
  const bool video_parser =
      factory != nullptr &&
      gst_element_factory_list_is_type(factory, GST_ELEMENT_FACTORY_TYPE_PARSER | GST_ELEMENT_FACTORY_TYPE_MEDIA_VIDEO);
  if (video_parser || GST_IS_VIDEO_DECODER(element)) {
    const auto on_data = +[](GstPad*, GstPadProbeInfo* probe, gpointer self) {
      return static_cast<Decoder*>(self)->on_coded_data(probe);
    };
    probe_sink_pad(element, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH, on_data, this);
  }
  if (name == "jpegdec") gst_util_set_object_arg(G_OBJECT(element), "idct-method", "islow");
  if (name == "h264parse" || name == "h265parse") {
    const auto on_event = +[](GstPad*, GstPadProbeInfo* probe, gpointer self) {
      static_cast<Decoder*>(self)->on_parser_event(probe);
      return GST_PAD_PROBE_OK;
    };
    probe_sink_pad(element, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_event, this);
  }
}

void Decoder::on_pad(GstPad* pad) {
  gst::CapsPtr caps{gst_pad_get_current_caps(pad)};
  if (!caps) caps.reset(gst_pad_query_caps(pad, nullptr));
  const std::string_view kind = gst_structure_get_name(gst_caps_get_structure(caps.get(), 0));
  if (kind.starts_with("audio/")) has_sound_ = true;
  if (kind == "video/x-raw") has_video_ = true;
  // Fails, as it should, for a second track of the kind.
  if (kind == (track_ == Track::kVideo ? "video/x-raw" : "audio/x-raw")) gst_pad_link(pad, GST_BASE_SINK_PAD(sink_));
}

// A parser believes the container over the bitstream, and qtdemux calls full-range video limited. So the container's
// word is taken away here, and put back behind the decoder only if the bitstream had none.
void Decoder::on_parser_event(GstPadProbeInfo* probe) {
  edit_caps_event(probe, [this](GstStructure* caps) {
    const char* colorimetry = gst_structure_get_string(caps, "colorimetry");
    const std::scoped_lock lock{mutex_};
    container_colorimetry_ = colorimetry != nullptr ? colorimetry : "";
    gst_structure_remove_field(caps, "colorimetry");
  });
}

// Without an index a seek lands on any frame, and what follows it up to the next key frame would decode to garbage.
// A parser calls the first frame after a seek a key frame whatever it is, so this must come before the parser too.
GstPadProbeReturn Decoder::on_coded_data(GstPadProbeInfo* probe) {
  if (GST_IS_EVENT(probe->data)) {
    if (GST_EVENT_TYPE(probe->data) == GST_EVENT_FLUSH_STOP) awaiting_key_frame_ = true;
    if (GST_EVENT_TYPE(probe->data) == GST_EVENT_SEGMENT) open_segment_end(probe);
  } else if (awaiting_key_frame_ && GST_IS_BUFFER(probe->data)) {
    if (GST_BUFFER_FLAG_IS_SET(probe->data, GST_BUFFER_FLAG_DELTA_UNIT)) return GST_PAD_PROBE_DROP;
    awaiting_key_frame_ = false;
  }
  return GST_PAD_PROBE_OK;
}

void Decoder::on_sink_event(GstPadProbeInfo* probe) {
  if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(probe)) == GST_EVENT_TAG) {
    GstTagList* tags = nullptr;
    gst_event_parse_tag(GST_PAD_PROBE_INFO_EVENT(probe), &tags);
    GstVideoOrientationMethod method{};
    if (gst_video_orientation_from_tag(tags, &method)) orientation_ = method;
  }
  edit_caps_event(probe, [this](GstStructure* caps) {
    const std::scoped_lock lock{mutex_};
    if (container_colorimetry_.empty() || gst_structure_has_field(caps, "colorimetry")) return;
    gst_structure_set(caps, "colorimetry", G_TYPE_STRING, container_colorimetry_.c_str(), nullptr);
  });
}

// decodebin swallows the error of a demuxer that fails very soon after it is plugged in, and then waits for ever.
bool Decoder::demuxer_gave_up() {
  const std::scoped_lock lock{mutex_};
  if (!demuxer_) return false;
  const gst::ObjectPtr<GstPad> input{gst_element_get_static_pad(demuxer_.get(), "sink")};
  // A paused task adds no pads, so the count can be read without its lock.
  return input && gst_pad_get_task_state(input.get()) == GST_TASK_PAUSED && demuxer_->numsrcpads == 0;
}

void Decoder::read_problems() {
  const bool gave_up = !delivered_ && demuxer_gave_up();
  while (const auto problem = pipeline_.next_problem()) {
    // The first of these names a cause; the errors that follow it only say that the flow stopped.
    const bool no_decoder = problem->domain == GST_STREAM_ERROR && problem->code == GST_STREAM_ERROR_CODEC_NOT_FOUND;
    const bool damage = problem->source.find("Codec") != std::string::npos;
    if (trouble_.empty() &&
        (problem->fatal || damage || (no_decoder && problem->text.find("'video/") != std::string::npos))) {
      trouble_ = explain(*problem);
    }
    failed_ = failed_ || problem->fatal;
  }
  if (gave_up) {
    if (trouble_.empty()) trouble_ = "it has no playable streams";
    failed_ = true;
  }
  if (all_pads_seen_ && gst_pad_is_linked(GST_BASE_SINK_PAD(sink_)) == FALSE && !delivered_) {
    if (!has_video_ && !trouble_.starts_with("No decoder")) trouble_ = "it has no video";
    failed_ = true;
  }
}

gst::SamplePtr Decoder::next() {
  auto* sink = GST_APP_SINK(sink_);
  while (!stop_requested()) {
    read_problems();
    // After a failure, frames that were already under way still arrive, and are good.
    const GstClockTime patience = !failed_ ? kPatience : delivered_ ? 50 * kPatience : 0;
    if (gst::SamplePtr sample{gst_app_sink_try_pull_sample(sink, patience)}) {
      delivered_ = true;
      if (matroska_) sample = with_plain_segment(sample.get());
      return sample;
    }
    if (failed_ || gst_app_sink_is_eos(sink)) break;
  }
  read_problems();
  return nullptr;
}

bool Decoder::seek(double stream_time) {
  constexpr auto kFlags =
      static_cast<GstSeekFlags>(GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_BEFORE);
  return gst_element_seek_simple(pipeline_.get(), GST_FORMAT_TIME, kFlags,
                                 static_cast<gint64>(to_clock_time(stream_time)));
}

double Decoder::duration() const {
  gint64 duration = -1;
  gst_pad_peer_query_duration(GST_BASE_SINK_PAD(sink_), GST_FORMAT_TIME, &duration);
  return to_seconds(duration > 0 ? duration : GST_CLOCK_TIME_NONE);
}

}  // namespace rpca::cli
