#pragma once

#include <gst/video/video.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <vector>

#include "plugins/controls.hpp"
#include "plugins/delay_line.hpp"
#include "plugins/handles.hpp"
#include "plugins/port.hpp"
#include "plugins/separator.hpp"
#include "plugins/timing.hpp"

namespace rpca::gst {

/// The stream through either element: from the sink pad, past the delay line and the separator, to its ports.
/// Any call may throw. The caller then hands the exception to fail().
class Splitter {
 public:
  Splitter(GstElement* element, GstPad* sink);

  void add_port(GstPad* pad, Output output, std::unique_ptr<Link> link) {
    ports_.emplace_back(pad, output, std::move(link));
  }
  [[nodiscard]] GstPad* sink() const { return sink_; }
  [[nodiscard]] std::deque<Port>& ports() { return ports_; }
  [[nodiscard]] Controls& controls() { return controls_; }
  [[nodiscard]] Separator& separator() { return separator_; }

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
  static constexpr double kAssumedInterval = 1.0 / 25;

  void set_caps(GstEvent* event);
  void begin_scene();
  [[nodiscard]] GstClockTime delay() const;

  GstFlowReturn release(double lookahead);
  void drain();
  GstFlowReturn emit(GstBuffer* frame, double time);
  void count_drop(const GstBuffer& frame, double lateness);
  bool forward(EventPtr event);
  bool end_flush(EventPtr event);
  bool seek(GstPad* pad, EventPtr event);

  GstElement* element_;
  GstPad* sink_;
  Controls controls_;
  std::deque<Port> ports_;
  Separator separator_;
  Timing timing_;
  std::atomic<bool> failed_ = false;

  // Written by the streaming thread, and read by latency queries.
  std::atomic<double> interval_ = kAssumedInterval;
  std::atomic<double> lookahead_ = -1;  ///< negative until the first frame fixes it

  /// The streaming thread's own. Born at start, and dies at stop.
  struct Stream {
    CapsPtr caps;
    GstVideoInfo info{};
    VideoFormat format;
    Timeline arriving;
    Timeline leaving;
    DelayLine held;
    Stats stats;
    bool discont = false;
    std::vector<BufferPtr> dropped;
  };
  Stream stream_;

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
