#include "media/repairs.hpp"

#include <array>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "cli/console.hpp"
#include "media/probes.hpp"

namespace rpca::cli {
namespace {

// gst-libav crashes on a pixel format that it has no name for, such as 16-bit YUV, just after this complaint.
void exit_on_unknown_format(const char* domain, GLogLevelFlags level, const char* message, gpointer) {
  if (std::string_view{message}.find("format != GST_VIDEO_FORMAT_UNKNOWN") == std::string_view::npos) {
    g_log_default_handler(domain, level, message, nullptr);
    return;
  }
  say("GStreamer cannot decode the input's pixel format; pipe it in with: "
      "ffmpeg -i INPUT -pix_fmt gray16le (or yuv444p16) -strict -1 -f yuv4mpegpipe -");
  std::_Exit(1);
}

// A read that a probe has handled has no buffer, and a result that is neither success nor the end.
constexpr GstPadProbeReturn kFailRead = GST_PAD_PROBE_HANDLED;

// The demuxers of gst-libav 1.22 tell FFmpeg of the end of the file in a way that makes it ask again for ever. They do
// stop at a read that fails, so the read at the end is made to.
GstPadProbeReturn fail_read_at_end(GstPad* pad, GstPadProbeInfo* probe, gpointer) {
  gint64 size = 0;
  const bool at_end =
      gst_pad_peer_query_duration(pad, GST_FORMAT_BYTES, &size) && std::cmp_greater_equal(probe->offset, size);
  return at_end ? kFailRead : GST_PAD_PROBE_PASS;
}

// mxfdemux takes zeros for packets with no key and no length, and searches them for its next frame for ever. When a
// read fails it stops, but tells nobody.
GstPadProbeReturn end_at_zeros(GstPad* pad, GstPadProbeInfo* probe, gpointer) {
  constexpr std::array<char, 17> kEmptyPacket{};
  GstBuffer* read = GST_PAD_PROBE_INFO_BUFFER(probe);
  if (probe->size != kEmptyPacket.size() || gst_buffer_memcmp(read, 0, kEmptyPacket.data(), probe->size) != 0) {
    return GST_PAD_PROBE_OK;
  }
  const auto end_track = [](GstElement*, GstPad* track, gpointer) {
    gst_pad_push_event(track, gst_event_new_eos());
    return gboolean{TRUE};
  };
  gst_element_foreach_src_pad(GST_PAD_PARENT(pad), end_track, nullptr);
  return kFailRead;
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

// Decoders drop what lies outside the segment. mpegpsdemux guesses its start, sometimes too late.
// An MP4 without an edit list shows each frame later than it decodes it, by the delay of its B-frames, and qtdemux ends
// the segment without that delay. With an edit list, start and time differ.
void widen_segment(GstPadProbeInfo* probe, bool at_start_too) {
  GstEvent* event = GST_PAD_PROBE_INFO_EVENT(probe);
  GstSegment segment;
  gst_event_copy_segment(event, &segment);
  if (at_start_too) segment.start = segment.time = 0;
  if (segment.format != GST_FORMAT_TIME || segment.start != segment.time) return;
  segment.stop = GST_CLOCK_TIME_NONE;
  probe->data = gst_event_new_segment(&segment);
  gst_event_set_seqnum(GST_PAD_PROBE_INFO_EVENT(probe), gst_event_get_seqnum(event));
  gst_event_unref(event);
}

}  // namespace

void Repairs::attach_sink(GstElement* sink) {
  [[maybe_unused]] static const guint handler =
      g_log_set_handler("GStreamer-Video", G_LOG_LEVEL_CRITICAL, exit_on_unknown_format, nullptr);
  probe_sink_pad<&Repairs::restore_colorimetry>(sink, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, this);
}

void Repairs::attach(GstElement* element) {
  const std::string_view name = factory_name(element);
  if (name == "matroskademux") matroska_ = true;
  if (name == "mpegpsdemux") program_stream_ = true;
  if (name.starts_with("avdemux_")) {
    probe_sink_pad(element, GST_PAD_PROBE_TYPE_PULL | GST_PAD_PROBE_TYPE_BLOCK, fail_read_at_end);
  }
  if (name == "mxfdemux") {
    probe_sink_pad(element, GST_PAD_PROBE_TYPE_PULL | GST_PAD_PROBE_TYPE_BUFFER, end_at_zeros);
  }
  if (name == "h264parse" || name == "h265parse") {
    probe_sink_pad<&Repairs::take_colorimetry>(element, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, this);
  }
  if (takes_coded_video(element)) {
    probe_sink_pad<&Repairs::on_coded_data>(element,
                                            GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH, this);
  }
  if (is_kind(element, GST_ELEMENT_FACTORY_TYPE_DEMUXER)) {
    const std::scoped_lock lock{mutex_};
    demuxer_.reset(GST_ELEMENT(gst_object_ref(element)));
  }
}

gst::SamplePtr Repairs::mend(gst::SamplePtr sample) const {
  return matroska_ || program_stream_ ? with_plain_segment(sample.get()) : std::move(sample);
}

bool Repairs::demuxer_gave_up() {
  const std::scoped_lock lock{mutex_};
  if (!demuxer_) return false;
  const gst::ObjectPtr<GstPad> input{gst_element_get_static_pad(demuxer_.get(), "sink")};
  // A paused task adds no pads, so the count can be read without its lock.
  return input && gst_pad_get_task_state(input.get()) == GST_TASK_PAUSED && demuxer_->numsrcpads == 0;
}

// Without an index a seek lands on any frame, and what follows it up to the next key frame would decode to garbage.
// A parser calls the first frame after a seek a key frame whatever it is, so this must come before the parser too.
GstPadProbeReturn Repairs::on_coded_data(GstPadProbeInfo* probe) {
  if (GST_IS_EVENT(probe->data)) {
    if (GST_EVENT_TYPE(probe->data) == GST_EVENT_FLUSH_STOP) awaiting_key_frame_ = true;
    if (GST_EVENT_TYPE(probe->data) == GST_EVENT_SEGMENT) widen_segment(probe, program_stream_);
  } else if (awaiting_key_frame_ && GST_IS_BUFFER(probe->data)) {
    if (GST_BUFFER_FLAG_IS_SET(probe->data, GST_BUFFER_FLAG_DELTA_UNIT)) return GST_PAD_PROBE_DROP;
    awaiting_key_frame_ = false;
  }
  return GST_PAD_PROBE_OK;
}

// A parser believes the container over the bitstream, and qtdemux calls full-range video limited. So the container's
// word is taken away here, and put back behind the decoder only if the bitstream had none.
GstPadProbeReturn Repairs::take_colorimetry(GstPadProbeInfo* probe) {
  edit_caps_event(probe, [this](GstStructure* caps) {
    const char* colorimetry = gst_structure_get_string(caps, "colorimetry");
    const std::scoped_lock lock{mutex_};
    container_colorimetry_ = colorimetry != nullptr ? colorimetry : "";
    gst_structure_remove_field(caps, "colorimetry");
  });
  return GST_PAD_PROBE_OK;
}

GstPadProbeReturn Repairs::restore_colorimetry(GstPadProbeInfo* probe) {
  edit_caps_event(probe, [this](GstStructure* caps) {
    const std::scoped_lock lock{mutex_};
    if (container_colorimetry_.empty() || gst_structure_has_field(caps, "colorimetry")) return;
    gst_structure_set(caps, "colorimetry", G_TYPE_STRING, container_colorimetry_.c_str(), nullptr);
  });
  return GST_PAD_PROBE_OK;
}

}  // namespace rpca::cli
