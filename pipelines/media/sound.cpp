#include "media/sound.hpp"

#include <gst/audio/audio.h>

#include "media/decoder.hpp"

namespace rpca::cli {
namespace {

// Channels that have no places can be neither encoded nor mixed down. Null if there are more of them than places.
gst::CapsPtr with_speakers(GstCaps* caps, const GstAudioInfo& info) {
  if (!GST_AUDIO_INFO_IS_UNPOSITIONED(&info)) return gst::CapsPtr{gst_caps_ref(caps)};
  if (info.channels > GST_AUDIO_CHANNEL_POSITION_SURROUND_RIGHT + 1) return nullptr;
  const guint64 usual = gst_audio_channel_get_fallback_mask(info.channels);
  gst::CapsPtr placed{gst_caps_copy(caps)};
  gst_caps_set_simple(placed.get(), "channel-mask", GST_TYPE_BITMASK,
                      usual != 0 ? usual : (guint64{1} << info.channels) - 1, nullptr);
  return placed;
}

}  // namespace

Soundtrack::Soundtrack(const std::string& uri, double start, double end)
    : decoder_{std::make_unique<Decoder>(uri, Track::kSound)}, start_{start}, end_{end} {}

Soundtrack::~Soundtrack() = default;

gst::SamplePtr Soundtrack::next() {
  GstSegment wanted;
  gst_segment_init(&wanted, GST_FORMAT_TIME);
  wanted.start = to_clock_time(start_);
  wanted.stop = to_clock_time(end_);
  while (const gst::SamplePtr sample = decoder_->next()) {
    GstAudioInfo info;
    GstBuffer* buffer = gst_sample_get_buffer(sample.get());
    GstClockTime time =
        gst_segment_to_running_time(gst_sample_get_segment(sample.get()), GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
    if (!GST_CLOCK_TIME_IS_VALID(time) || !gst_audio_info_from_caps(&info, gst_sample_get_caps(sample.get()))) continue;
    const gst::CapsPtr caps = with_speakers(gst_sample_get_caps(sample.get()), info);
    if (!caps) return nullptr;
    // Demuxers stamp some kinds of sound far too slowly, and what overlaps would be thrown away.
    const GstClockTime length = gst_util_uint64_scale(gst_buffer_get_size(buffer) / info.bpf, GST_SECOND, info.rate);
    if (time + length / 4 < due_) time = due_;
    due_ = time + length;
    if (time >= wanted.stop) return nullptr;

    buffer = gst_buffer_copy(buffer);
    GST_BUFFER_PTS(buffer) = time;
    GST_BUFFER_DURATION(buffer) = length;
    GST_BUFFER_DTS(buffer) = GST_CLOCK_TIME_NONE;
    const gst::BufferPtr clipped{gst_audio_buffer_clip(buffer, &wanted, info.rate, info.bpf)};
    if (!clipped) continue;
    GST_BUFFER_PTS(clipped.get()) -= wanted.start;
    return gst::SamplePtr{gst_sample_new(clipped.get(), caps.get(), nullptr, nullptr)};
  }
  return nullptr;
}

}  // namespace rpca::cli
