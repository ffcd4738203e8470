#include "media/loss_counter.hpp"

#include "media/probes.hpp"

namespace rpca::cli {

void LossCounter::attach(GstElement* element) {
  if (!takes_coded_video(element)) return;
  const std::scoped_lock lock{mutex_};
  if (GST_IS_VIDEO_DECODER(element)) ++decoders_;
  probe_sink_pad<&LossCounter::on_coded_data>(element, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
                                              this);
}

GstPadProbeReturn LossCounter::on_coded_data(GstPadProbeInfo* probe) {
  // A packet this small only says that the picture stays as it is, and need not give a frame.
  constexpr gsize kPlaceholderBytes = 16;
  // So many are never under way. They are of a track that is not read, or on another clock than the frames.
  constexpr std::size_t kMostAwaited = 1024;
  const std::scoped_lock lock{mutex_};
  if (GST_IS_BUFFER(probe->data)) {
    GstBuffer* packet = GST_PAD_PROBE_INFO_BUFFER(probe);
    const bool shown =
        gst_buffer_get_size(packet) > kPlaceholderBytes && !GST_BUFFER_FLAG_IS_SET(packet, GST_BUFFER_FLAG_DECODE_ONLY);
    if (shown && GST_BUFFER_PTS_IS_VALID(packet)) awaited_.insert(GST_BUFFER_PTS(packet));
    if (awaited_.size() > kMostAwaited) awaited_.erase(awaited_.begin());
  } else if (GST_EVENT_TYPE(probe->data) == GST_EVENT_SEGMENT) {
    awaited_.clear();  // a seek or an edit leaves frames out on purpose
    next_due_ = GST_CLOCK_TIME_NONE;
    const GstSegment* segment = nullptr;
    gst_event_parse_segment(GST_PAD_PROBE_INFO_EVENT(probe), &segment);
    segment_stop_ = segment->stop;
  }
  return GST_PAD_PROBE_OK;
}

bool LossCounter::lost_before(const GstBuffer* frame) {
  const std::scoped_lock lock{mutex_};
  const GstClockTime time = GST_BUFFER_PTS(frame);
  const GstClockTime duration = GST_BUFFER_DURATION(frame);
  const bool awaited = awaited_.contains(time) && GST_CLOCK_TIME_IS_VALID(duration);
  const auto first_missed = awaited_.lower_bound(next_due_);
  const bool lost = awaited && first_missed != awaited_.end() && *first_missed + duration / 2 < time;
  if (awaited) awaited_.erase(awaited_.begin(), awaited_.upper_bound(time));
  // Past the frame's second field, which may be a packet of its own, and short of the next frame's rounded stamp.
  next_due_ = awaited ? time + duration * 3 / 4 : GST_CLOCK_TIME_NONE;
  return lost;
}

bool LossCounter::lost_at_end() {
  const std::scoped_lock lock{mutex_};
  const auto first_missed = awaited_.lower_bound(next_due_);
  // A second track may simply be longer.
  return decoders_ == 1 && first_missed != awaited_.end() && *first_missed < segment_stop_;
}

}  // namespace rpca::cli
