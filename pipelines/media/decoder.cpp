#include "media/decoder.hpp"

#include <gst/app/gstappsink.h>

#include <string_view>
#include <utility>

#include "cli/signals.hpp"
#include "media/deep_decoder.hpp"
#include "media/probes.hpp"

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
  register_deep_decoder();
  GstElement* source = pipeline_.element("source");
  g_object_set(source, "uri", uri.c_str(), nullptr);
  g_signal_connect(source, "autoplug-select", G_CALLBACK(choose_factory), &track_);
  g_signal_connect_swapped(source, "pad-added", G_CALLBACK(+[](Decoder* self, GstPad* pad) { self->on_pad(pad); }),
                           this);
  g_signal_connect_swapped(source, "no-more-pads", G_CALLBACK(+[](Decoder* self) { self->all_pads_seen_ = true; }),
                           this);
  const auto added = +[](Decoder* self, GstBin*, GstElement* element) { self->on_element(element); };
  g_signal_connect_swapped(source, "deep-element-added", G_CALLBACK(added), this);

  if (track == Track::kVideo && !uri.starts_with("file:")) {
    const auto made = +[](Decoder* self, GstElement* reader) { self->download_.attach(reader); };
    g_signal_connect_swapped(source, "source-setup", G_CALLBACK(made), this);
  }

  if (track == Track::kVideo) {
    probe_sink_pad<&Decoder::on_sink_event>(sink_, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, this);
    probe_sink_pad(sink_, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, accept_strides);
  }
  repairs_.attach_sink(sink_);
  pipeline_.play();
}

void Decoder::on_element(GstElement* element) {
  const std::string_view name = factory_name(element);
  if (name == "qtdemux" || name == "matroskademux" || name == "avidemux") seekable_ = true;
  if (name == "jpegdec") gst_util_set_object_arg(G_OBJECT(element), "idct-method", "islow");
  repairs_.attach(element);
  concealment_.attach(element);
  if (seekable_) losses_.attach(element);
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

GstPadProbeReturn Decoder::on_sink_event(GstPadProbeInfo* probe) {
  if (GST_EVENT_TYPE(probe->data) == GST_EVENT_TAG) {
    GstTagList* tags = nullptr;
    gst_event_parse_tag(GST_PAD_PROBE_INFO_EVENT(probe), &tags);
    GstVideoOrientationMethod method{};
    if (gst_video_orientation_from_tag(tags, &method)) orientation_ = method;
  }
  return GST_PAD_PROBE_OK;
}

void Decoder::read_problems() {
  const bool gave_up = !delivered_ && repairs_.demuxer_gave_up();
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

void Decoder::note_damage(bool damaged) {
  if ((damaged || concealment_.happened()) && trouble_.empty()) trouble_ = "some frames are damaged";
}

gst::SamplePtr Decoder::next() {
  auto* sink = GST_APP_SINK(sink_);
  while (!stop_requested()) {
    read_problems();
    // After a failure, frames that were already under way still arrive, and are good.
    const GstClockTime patience = !failed_ ? kPatience : delivered_ ? 50 * kPatience : 0;
    if (gst::SamplePtr sample{gst_app_sink_try_pull_sample(sink, patience)}) {
      delivered_ = true;
      const GstBuffer* buffer = gst_sample_get_buffer(sample.get());
      note_damage(losses_.lost_before(buffer) || GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_CORRUPTED));
      return repairs_.mend(std::move(sample));
    }
    if (failed_ || gst_app_sink_is_eos(sink)) break;
  }
  read_problems();
  note_damage(gst_app_sink_is_eos(sink) && losses_.lost_at_end());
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
