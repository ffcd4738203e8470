#include "plugins/splitter.hpp"

#include <algorithm>
#include <utility>

#include "plugins/messages.hpp"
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

Splitter::Splitter(GstElement* element, GstPad* sink)
    : element_{element}, sink_{sink}, separator_{element, controls_}, timing_{element, sink} {}

void Splitter::start() {
  failed_ = false;
  controls_.publish({});
  check_settings(controls_.settings());
}

void Splitter::stop() {
  separator_.close_event(stream_.leaving);
  try {
    separator_.save_at_end();
  } catch (const std::exception& error) {
    post_error(element_, error);
  }
  for (Port& port : ports_) port.stop();
  stream_ = {};
  separator_.stop();
  interval_ = kAssumedInterval;
  lookahead_ = -1;
}

void Splitter::fail(const std::exception& error) {
  if (!failed_.exchange(true)) post_error(element_, error);
}

GstClockTime Splitter::delay() const {
  const double lookahead = lookahead_;
  return to_clock_time(longest_delay(lookahead >= 0 ? lookahead : controls_.get(&Settings::lookahead), interval_));
}

bool Splitter::answer_latency(GstQuery* query) {
  return timing_.answer_latency(query, delay(), ports_.front().link().queued());
}

void Splitter::set_caps(GstEvent* event) {
  GstCaps* caps = nullptr;
  gst_event_parse_caps(event, &caps);
  if (stream_.caps && gst_caps_is_equal(caps, stream_.caps.get())) return;
  drain();
  stream_.held = {};
  stream_.caps.reset();
  stream_.info = parse_caps(caps);
  stream_.format = video_format(stream_.info);
  stream_.caps.reset(gst_caps_ref(caps));
  interval_ = stream_.info.fps_n > 0 ? static_cast<double>(stream_.info.fps_d) / stream_.info.fps_n : kAssumedInterval;
  for (Port& port : ports_) port.negotiate(caps);
  timing_.announce(delay());
}

void Splitter::begin_scene() {
  separator_.begin(stream_.info, timing_.probe() ? Pacing::kLive : Pacing::kFile, stream_.leaving);
  lookahead_ = separator_.settings().lookahead;
  timing_.announce(delay());
}

GstFlowReturn Splitter::process(BufferPtr frame) {
  if (failed_) return GST_FLOW_ERROR;
  if (!stream_.caps) return GST_FLOW_NOT_NEGOTIATED;
  if (!separator_.fits(stream_.format)) begin_scene();

  const double time = stream_.arriving.advance(*frame, interval_);
  const Load load = timing_.arrive(stream_.arriving.stamp(frame->pts).running_time);
  separator_.defer_updates(load != Load::kOnTime);
  GstFlowReturn flow = GST_FLOW_OK;
  if (load == Load::kOverloaded) {
    count_drop(*frame, timing_.backlog());
    stream_.discont = true;
  } else {
    if (std::exchange(stream_.discont, false)) {
      frame.reset(gst_buffer_make_writable(frame.release()));
      GST_BUFFER_FLAG_SET(frame.get(), GST_BUFFER_FLAG_DISCONT);
    }
    if (lookahead_ == 0) {
      flow = emit(frame.get(), time);
    } else {
      stream_.held.hold(frame.get(), stream_.caps.get(), stream_.info, time, interval_, lookahead_);
      separator_.preview(MappedFrame{frame.get(), stream_.info, GST_MAP_READ}.view(), time);
      frame.reset();
      flow = release(lookahead_);
    }
  }
  timing_.leave();
  return flow;
}

GstFlowReturn Splitter::release(double lookahead) {
  GstFlowReturn flow = GST_FLOW_OK;
  while (auto item = stream_.held.release(lookahead)) {
    if (item->event) {
      forward(std::move(item->event));
    } else if (flow == GST_FLOW_OK && !failed_) {
      flow = emit(item->frame.get(), item->time);
    }
  }
  return flow;
}

void Splitter::drain() {
  // An event cannot carry a flow upstream.
  const GstFlowReturn flow = release(0);
  if (flow < GST_FLOW_EOS || flow == GST_FLOW_NOT_LINKED) post_flow_error(element_, flow);
}

GstFlowReturn Splitter::emit(GstBuffer* frame, double time) {
  GstFlowReturn flow = GST_FLOW_NOT_LINKED;
  bool wanted = false;
  for (Port& port : ports_) {
    const auto refusal = port.begin_frame(stream_.caps.get(), stream_.dropped);
    if (refusal) flow = combine(flow, *refusal);
    wanted = wanted || !refusal;
  }
  for (const BufferPtr& dropped : stream_.dropped)
    count_drop(*dropped, time - stream_.leaving.seconds(dropped->pts).value_or(time));
  stream_.dropped.clear();
  if (!wanted) return flow;

  if (const GstClockTime at = stream_.leaving.stamp(frame->pts).stream_time; GST_CLOCK_TIME_IS_VALID(at)) {
    gst_object_sync_values(GST_OBJECT(element_), at);
  }
  MappedFrame input{frame, stream_.info, GST_MAP_READ};
  const std::span<const Object> objects = separator_.split(input, time, ports_, stream_.leaving);
  ++stream_.stats.frames;
  stream_.stats.engine = separator_.stats();
  controls_.publish(stream_.stats);

  const auto deadline = timing_.deadline();
  for (Port& port : ports_) {
    BufferPtr made = port.take_frame();
    if (!made) continue;
    copy_metadata(frame, made.get());
    add_regions(made.get(), objects, separator_.settings().min_area);
    flow = combine(flow, port.link().send(std::move(made), deadline));
  }
  return flow;
}

void Splitter::count_drop(const GstBuffer& frame, double lateness) {
  ++stream_.stats.drops;
  controls_.publish(stream_.stats);
  post_drop(element_, frame, stream_.arriving, lateness, stream_.stats);
}

bool Splitter::forward(EventPtr event) {
  if (event->type == GST_EVENT_SEGMENT) stream_.leaving.set_segment(event.get());
  const bool own_streams = event->type == GST_EVENT_STREAM_START && ports_.size() > 1;
  const guint group = own_streams ? gst_util_group_id_next() : 0;
  bool sent = false;
  for (Port& port : ports_) {
    sent |= port.link().send(own_streams ? stream_start_for(port.pad(), event.get(), group)
                                         : EventPtr{gst_event_ref(event.get())});
  }
  return sent;
}

bool Splitter::end_flush(EventPtr event) {
  separator_.close_event(stream_.leaving);
  // A pad that is still flushing stores these, and sends them in their proper place around the next segment.
  while (auto item = stream_.held.release(0)) {
    if (item->event && outlives_flush(item->event.get())) forward(std::move(item->event));
  }
  // A frame may have been left half made by an error.
  for (Port& port : ports_) static_cast<void>(port.take_frame());
  timing_.restart();
  failed_ = false;
  return forward(std::move(event));
}

bool Splitter::sink_event(EventPtr event) {
  switch (event->type) {
    case GST_EVENT_FLUSH_START: {
      // The pads first, so that the frame whose solve is cancelled has nowhere to go.
      const bool sent = forward(std::move(event));
      separator_.cancel();
      return sent;
    }
    case GST_EVENT_FLUSH_STOP:
      return end_flush(std::move(event));
    case GST_EVENT_CAPS:
      set_caps(event.get());
      return true;
    case GST_EVENT_SEGMENT:
      stream_.arriving.set_segment(event.get());
      break;
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_STREAM_GROUP_DONE:
      drain();
      break;
    case GST_EVENT_EOS:
      try {
        drain();
        separator_.close_event(stream_.leaving);
        separator_.save_at_end();
      } catch (const std::exception& error) {
        // Downstream still gets its EOS, so that files are finished.
        fail(error);
      }
      return forward(std::move(event));
    default:
      if (!GST_EVENT_IS_SERIALIZED(event.get()))
        return gst_pad_event_default(sink_, GST_OBJECT(element_), event.release());
  }
  if (stream_.held.empty()) return forward(std::move(event));
  stream_.held.hold(std::move(event));
  return true;
}

bool Splitter::seek(GstPad* pad, EventPtr event) {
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

bool Splitter::source_event(GstPad* pad, EventPtr event) {
  if (event->type == GST_EVENT_SEEK) return seek(pad, std::move(event));
  // A decoder would drop frames for every branch because one of them is slow.
  if (event->type == GST_EVENT_QOS && ports_.size() > 1) return true;
  if (event->type == GST_EVENT_LATENCY) timing_.note_latency(event.get());
  return gst_pad_push_event(sink_, event.release());
}

}  // namespace rpca::gst
