#pragma once

#include <gst/video/video.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <vector>

#include "plugins/controls.hpp"
#include "plugins/delay_line.hpp"
#include "plugins/handles.hpp"
#include "plugins/output_pad.hpp"
#include "plugins/shared_session.hpp"
#include "plugins/timing.hpp"

namespace rpca::gst {

/// The stream through either element: from the sink pad, past the delay line and the session, to the output pads.
/// Any call may throw. The caller then hands the exception to fail().
class FrameStream {
 public:
  FrameStream(GstElement* element, GstPad* sink) : element_{element}, sink_{sink}, timing_{element, sink} {}

  void add_pad(GstPad* pad, Output output, std::unique_ptr<Pusher> pusher) {
    pads_.emplace_back(pad, output, std::move(pusher));
  }
  [[nodiscard]] GstPad* sink() const { return sink_; }
  [[nodiscard]] std::deque<OutputPad>& pads() { return pads_; }
  [[nodiscard]] Controls& controls() { return controls_; }
  [[nodiscard]] SharedSession& session() { return session_; }

  /// Before the pads are activated, and after they are deactivated.
  void start();
  void stop();

  GstFlowReturn process(BufferPtr frame);
  bool sink_event(EventPtr event);
  bool source_event(GstPad* pad, EventPtr event);
  bool answer_latency(GstQuery* query);

  /// Posts the first error of a stream. Frames are refused from then until the next flush or start.
  void fail(const std::exception& error);

 private:
  /// Cameras and image sequences often give none.
  static constexpr double kAssumedInterval = Feed{}.interval;

  // A frame's way, in order.
  void open_session();
  void begin_model();
  GstFlowReturn admit(BufferPtr frame, double time);
  GstFlowReturn release(bool all);
  GstFlowReturn emit(GstBuffer* frame, double time);
  void apply_controls();
  std::span<const Track> split(GstBuffer* frame, double time);

  void note_damage(const GstBuffer& frame);
  void count_drop(const GstBuffer& frame, double lateness);
  void drop_held_frames();
  void drain();
  void end_motion();
  void finish();

  void set_caps(GstEvent* event);
  [[nodiscard]] GstClockTime delay() const;
  bool forward(EventPtr event);
  bool end_flush(EventPtr event);
  bool seek(GstPad* pad, EventPtr event);

  GstElement* element_;
  GstPad* sink_;
  Controls controls_;
  std::deque<OutputPad> pads_;
  SharedSession session_;
  Timing timing_;
  std::atomic<bool> failed_ = false;

  // Latency queries read these from any thread.
  std::atomic<double> interval_ = kAssumedInterval;
  std::atomic<double> lookahead_ = 0;

  /// The streaming thread's own. Born at start, and dies at stop.
  struct State {
    CapsPtr caps;
    GstVideoInfo info{};
    VideoFormat format;
    Timeline arriving;
    Timeline leaving;
    DelayLine held;
    Frame spare_mask;
    std::vector<BufferPtr> dropped;
    Stats stats;
    bool discont = false;
    bool unsaved = false;
  };
  State state_;

  /// A seek comes once through each sink.
  struct Seek {
    guint32 seqnum = GST_SEQNUM_INVALID;
    GstPad* first_pad = nullptr;
    bool succeeded = true;
  };
  std::mutex seek_mutex_;  ///< held only to read or write seek_
  Seek seek_;
};

}  // namespace rpca::gst
