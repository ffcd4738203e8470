#include "plugins/frame_stream.hpp"

#include <algorithm>
#include <utility>

#include "plugins/debug.hpp"
#include "plugins/messages.hpp"
#include "plugins/metas.hpp"
#include "plugins/output_frames.hpp"
#include "plugins/pictures/picture_file.hpp"
#include "plugins/video.hpp"

namespace rpca::gst {
namespace {

/// An error on any pad stops the stream, and otherwise it runs while any pad takes frames. Unlike GstFlowCombiner, that
/// holds for a branch that answers FLUSHING too, as one does while it is taken out of a playing pipeline.
GstFlowReturn combine(GstFlowReturn a, GstFlowReturn b) {
  if (std::min(a, b) < GST_FLOW_EOS) return std::min(a, b);
  for (const GstFlowReturn flow : {GST_FLOW_OK, GST_FLOW_FLUSHING, GST_FLOW_EOS}) {
    if (a == flow || b == flow) return flow;
  }
  return a == GST_FLOW_NOT_LINKED ? b : a;
}

/// Each of several pads is a stream of its own in upstream's group.
EventPtr stream_start_for(GstPad* pad, GstEvent* upstream, guint fallback_group) {
  const gchar* upstream_id = nullptr;
  gst_event_parse_stream_start(upstream, &upstream_id);
  EventPtr event{gst_event_new_stream_start(TextPtr{g_strconcat(upstream_id, "/", GST_PAD_NAME(pad), nullptr)}.get())};
  guint group = 0;
  gst_event_set_group_id(event.get(), gst_event_parse_group_id(upstream, &group) ? group : fallback_group);
  GstStreamFlags flags = GST_STREAM_FLAG_NONE;
  gst_event_parse_stream_flags(upstream, &flags);
  gst_event_set_stream_flags(event.get(), flags);
  gst_event_set_seqnum(event.get(), gst_event_get_seqnum(upstream));
  return event;
}

}  // namespace

void FrameStream::start() {
  failed_ = false;
  controls_.publish({});
  open_session();
}

void FrameStream::open_session() {
  const Settings settings = controls_.settings();
  lookahead_ = settings.lookahead;
  const auto read = [this](const std::string& path, const VideoFormat& format) {
    return read_picture(path, format, state_.info);
  };
  const auto log = [this](std::string_view line) { GST_INFO_OBJECT(element_, "%s", std::string{line}.c_str()); };
  session_.open(settings, {.read_picture = read, .log = log});
}

void FrameStream::stop() {
  try {
    finish();
  } catch (const std::exception& error) {
    post_error(element_, error);
  }
  for (OutputPad& pad : pads_) pad.stop();
  state_ = {};
  session_.close();
  interval_ = kAssumedInterval;
}

void FrameStream::fail(const std::exception& error) {
  if (!failed_.exchange(true)) post_error(element_, error);
}

GstFlowReturn FrameStream::process(BufferPtr frame) {
  if (failed_) return GST_FLOW_ERROR;
  if (!state_.caps) return GST_FLOW_NOT_NEGOTIATED;
  if (!session_.use(&Session::fits, state_.format)) begin_model();

  const double time = state_.arriving.advance(*frame, interval_);
  const Load load = timing_.arrive(state_.arriving.stamp(frame->pts).running_time);
  session_.use(&Session::defer_updates, load != Load::kOnTime);
  GstFlowReturn flow = GST_FLOW_OK;
  if (load == Load::kOverloaded) {
    GST_DEBUG_OBJECT(element_, "dropping the frame at %" GST_TIME_FORMAT, GST_TIME_ARGS(frame->pts));
    count_drop(*frame, timing_.backlog());
    state_.discont = true;
  } else {
    flow = admit(std::move(frame), time);
  }
  timing_.leave();
  return flow;
}

void FrameStream::begin_model() {
  // An application may set any option until the first frame, such as when it learns the caps.
  if (state_.stats.engine.frames == 0 && state_.held.empty() &&
      controls_.settings() != session_.use(&Session::settings))
    open_session();
  // A reset that was asked for before now must not undo `load-model`.
  static_cast<void>(controls_.take_reset());
  const Feed feed{state_.format, timing_.probe() ? Pacing::kLive : Pacing::kFile, interval_};
  post_motion(element_, session_.begin(feed), state_.leaving);
}

GstFlowReturn FrameStream::admit(BufferPtr frame, double time) {
  if (std::exchange(state_.discont, false)) {
    frame.reset(gst_buffer_make_writable(frame.release()));
    GST_BUFFER_FLAG_SET(frame.get(), GST_BUFFER_FLAG_DISCONT);
  }
  if (lookahead_ == 0) return emit(frame.get(), time);
  note_damage(*frame);
  session_.use(&Session::preview, MappedFrame{frame.get(), state_.info, GST_MAP_READ}.view(), time);
  state_.held.hold(frame.get(), state_.caps.get(), state_.info, time);
  frame.reset();
  return release(false);
}

GstFlowReturn FrameStream::release(bool all) {
  GstFlowReturn flow = GST_FLOW_OK;
  while (auto item = state_.held.release(all || !session_.use(&Session::wants_preview))) {
    if (item->event) {
      forward(std::move(item->event));
    } else if (flow == GST_FLOW_OK && !failed_) {
      flow = emit(item->frame.get(), item->time);
    } else {
      drop_held_frames();
    }
  }
  return flow;
}

GstFlowReturn FrameStream::emit(GstBuffer* frame, double time) {
  GstFlowReturn flow = GST_FLOW_NOT_LINKED;
  bool wanted = false;
  for (OutputPad& pad : pads_) {
    const auto refusal = pad.begin_frame(state_.caps.get(), state_.dropped);
    if (refusal) flow = combine(flow, *refusal);
    wanted = wanted || !refusal;
  }
  for (const BufferPtr& dropped : std::exchange(state_.dropped, {})) {
    count_drop(*dropped, time - state_.leaving.seconds(dropped->pts).value_or(time));
  }
  if (!wanted) {
    GST_DEBUG_OBJECT(element_, "no pad takes the frame: %s", gst_flow_get_name(flow));
    drop_held_frames();
    return flow;
  }

  if (const GstClockTime at = state_.leaving.stamp(frame->pts).stream_time; GST_CLOCK_TIME_IS_VALID(at)) {
    gst_object_sync_values(GST_OBJECT(element_), at);
  }
  apply_controls();
  const std::span<const Track> tracks = split(frame, time);

  const auto deadline = timing_.deadline();
  for (OutputPad& pad : pads_) {
    BufferPtr made = pad.take_frame();
    if (!made) continue;
    copy_metadata(frame, made.get());
    add_track_metas(made.get(), tracks, time, state_.leaving);
    flow = combine(flow, pad.pusher().send(std::move(made), deadline));
  }
  return flow;
}

void FrameStream::apply_controls() {
  if (controls_.take_reset()) {
    GST_INFO_OBJECT(element_, "forgetting the scene, on the reset signal");
    post_motion(element_, session_.use(&Session::reset), state_.leaving);
  }
  if (const auto settings = controls_.take_changes()) {
    try {
      session_.use(&Session::adjust, *settings);
    } catch (const std::exception& error) {
      post_warning(element_, std::string{error.what()} + "; the earlier value stays");
    }
  }
}

std::span<const Track> FrameStream::split(GstBuffer* frame, double time) {
  MappedFrame input{frame, state_.info, GST_MAP_READ};
  const Outputs outputs = session_outputs(pads_, state_.format, state_.spare_mask);
  note_damage(*frame);
  const Session::Result result = session_.use(&Session::split, input.view(), time, outputs);
  draw_remaining(pads_, input, outputs.mask);
  GST_LOG_OBJECT(element_, "%.3f s: %zu objects cover %.4f of the frame%s", time, result.report.objects.size(),
                 result.report.coverage, result.report.reliable ? "" : ", but the mask is not reliable");

  state_.unsaved = true;
  ++state_.stats.frames;
  state_.stats.engine = session_.use(&Session::stats);
  controls_.publish(state_.stats);
  if (!result.warning.empty()) post_warning(element_, result.warning);
  post_motion(element_, result.events, state_.leaving);
  return result.report.tracks;
}

// Decoders flag each frame that they doubt, and not only the first.
void FrameStream::note_damage(const GstBuffer& frame) {
  session_.use(&Session::set_damaged, GST_BUFFER_FLAG_IS_SET(&frame, GST_BUFFER_FLAG_CORRUPTED));
}

void FrameStream::count_drop(const GstBuffer& frame, double lateness) {
  ++state_.stats.drops;
  controls_.publish(state_.stats);
  post_drop(element_, frame, state_.arriving, lateness, state_.stats);
}

// The session expects the previewed frames in order, so once one is not split, none of the others can be.
void FrameStream::drop_held_frames() {
  if (const std::size_t count = state_.held.drop_frames())
    GST_DEBUG_OBJECT(element_, "dropping %zu held frames", count);
  session_.use(&Session::drop_previews);
}

void FrameStream::drain() {
  // An event cannot carry a flow upstream.
  const GstFlowReturn flow = release(true);
  if (flow < GST_FLOW_EOS || flow == GST_FLOW_NOT_LINKED) post_flow_error(element_, flow);
}

void FrameStream::end_motion() { post_motion(element_, session_.use(&Session::end_event), state_.leaving); }

void FrameStream::finish() {
  if (!std::exchange(state_.unsaved, false)) return;
  end_motion();
  if (session_.save()) GST_INFO_OBJECT(element_, "saved the model at the end of the stream");
}

void FrameStream::set_caps(GstEvent* event) {
  GstCaps* caps = nullptr;
  gst_event_parse_caps(event, &caps);
  if (state_.caps && gst_caps_is_equal(caps, state_.caps.get())) return;
  GST_INFO_OBJECT(element_, "input caps %" GST_PTR_FORMAT, caps);
  drain();
  state_.held = {};
  state_.caps.reset();
  state_.info = parse_caps(caps);
  state_.format = video_format(state_.info);
  state_.caps.reset(gst_caps_ref(caps));
  interval_ = state_.info.fps_n > 0 ? static_cast<double>(state_.info.fps_d) / state_.info.fps_n : kAssumedInterval;
  for (OutputPad& pad : pads_) pad.negotiate(caps);
  timing_.announce(delay());
}

GstClockTime FrameStream::delay() const { return to_clock_time(longest_delay(lookahead_, interval_)); }

bool FrameStream::answer_latency(GstQuery* query) {
  return timing_.answer_latency(query, delay(), pads_.front().pusher().queued());
}

bool FrameStream::forward(EventPtr event) {
  if (event->type == GST_EVENT_SEGMENT) state_.leaving.set_segment(event.get());
  const bool own_streams = event->type == GST_EVENT_STREAM_START && pads_.size() > 1;
  const guint group = own_streams ? gst_util_group_id_next() : 0;
  bool sent = false;
  for (OutputPad& pad : pads_) {
    sent |= pad.pusher().send(own_streams ? stream_start_for(pad.get(), event.get(), group)
                                          : EventPtr{gst_event_ref(event.get())});
  }
  return sent;
}

bool FrameStream::end_flush(EventPtr event) {
  end_motion();
  drop_held_frames();
  // A pad that is still flushing stores these, and sends them in their proper place around the next segment.
  while (auto item = state_.held.release(false)) {
    if (outlives_flush(item->event.get())) forward(std::move(item->event));
  }
  // A frame may have been left half made by an error.
  for (OutputPad& pad : pads_) static_cast<void>(pad.take_frame());
  timing_.restart();
  failed_ = false;
  return forward(std::move(event));
}

bool FrameStream::sink_event(EventPtr event) {
  switch (event->type) {
    case GST_EVENT_FLUSH_START: {
      // The pads first, so that the frame whose solve is cancelled has nowhere to go.
      const bool sent = forward(std::move(event));
      GST_DEBUG_OBJECT(element_, "flushing, and cancelling any solve");
      session_.cancel();
      return sent;
    }
    case GST_EVENT_FLUSH_STOP:
      return end_flush(std::move(event));
    case GST_EVENT_CAPS:
      set_caps(event.get());
      return true;
    case GST_EVENT_SEGMENT:
      state_.arriving.set_segment(event.get());
      break;
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_STREAM_GROUP_DONE:
      drain();
      break;
    case GST_EVENT_EOS:
      try {
        drain();
        finish();
      } catch (const std::exception& error) {
        // Downstream still gets its EOS, so that files are finished.
        fail(error);
      }
      return forward(std::move(event));
    default:
      if (!GST_EVENT_IS_SERIALIZED(event.get()))
        return gst_pad_event_default(sink_, GST_OBJECT(element_), event.release());
  }
  if (state_.held.empty()) return forward(std::move(event));
  state_.held.hold(std::move(event));
  return true;
}

bool FrameStream::seek(GstPad* pad, EventPtr event) {
  const guint32 seqnum = gst_event_get_seqnum(event.get());
  std::unique_lock lock{seek_mutex_};
  if (seqnum == seek_.seqnum && pad != seek_.first_pad) return seek_.succeeded;
  seek_ = {seqnum, pad, true};
  lock.unlock();
  const bool succeeded = gst_pad_push_event(sink_, event.release());
  lock.lock();
  if (seek_.seqnum == seqnum) seek_.succeeded = succeeded;
  return succeeded;
}

bool FrameStream::source_event(GstPad* pad, EventPtr event) {
  if (event->type == GST_EVENT_SEEK) return seek(pad, std::move(event));
  // A decoder would drop frames for every branch because one of them is slow.
  if (event->type == GST_EVENT_QOS && pads_.size() > 1) return true;
  if (event->type == GST_EVENT_LATENCY) timing_.note_latency(event.get());
  return gst_pad_push_event(sink_, event.release());
}

}  // namespace rpca::gst
