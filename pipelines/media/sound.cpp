#include "media/sound.hpp"

#include <gst/audio/audio.h>

#include "media/decoder.hpp"

namespace rpca::cli {

Soundtrack::Soundtrack(const std::string& uri, double start, double end)
    : decoder_{std::make_unique<Decoder>(uri, Track::kSound)}, start_{start}, end_{end} {}

Soundtrack::~Soundtrack() = default;

gst::SamplePtr Soundtrack::next() {
  GstSegment wanted;
  gst_segment_init(&wanted, GST_FORMAT_TIME);
  wanted.start = to_clock_time(start_);
  wanted.stop = to_clock_time(end_);
  while (const gst::SamplePtr sample = decoder_->next()) {
    GstCaps* caps = gst_sample_get_caps(sample.get());
    GstAudioInfo info;
    GstBuffer* buffer = gst_sample_get_buffer(sample.get());
    const GstClockTime time =
        gst_segment_to_running_time(gst_sample_get_segment(sample.get()), GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
    if (!GST_CLOCK_TIME_IS_VALID(time) || !gst_audio_info_from_caps(&info, caps)) continue;
    if (time >= wanted.stop) return nullptr;

    buffer = gst_buffer_copy(buffer);
    GST_BUFFER_PTS(buffer) = time;
    GST_BUFFER_DTS(buffer) = GST_CLOCK_TIME_NONE;
    const gst::BufferPtr clipped{gst_audio_buffer_clip(buffer, &wanted, info.rate, info.bpf)};
    if (!clipped) continue;
    GST_BUFFER_PTS(clipped.get()) -= wanted.start;
    return gst::SamplePtr{gst_sample_new(clipped.get(), caps, nullptr, nullptr)};
  }
  return nullptr;
}

}  // namespace rpca::cli
