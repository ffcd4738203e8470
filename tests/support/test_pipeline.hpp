#pragma once

#include <gst/video/video.h>

#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "plugins/handles.hpp"
#include "rpca/frame.hpp"
#include "support/synthetic_scene.hpp"

// Real pipelines for tests. Unlike GstHarness they preroll, so they can hang; a test that does is aborted by name.
// A GLib warning or critical aborts too.
namespace rpca::test {

/// Polls until `condition` holds.
void wait_until(const std::function<bool()>& condition);

[[nodiscard]] GstVideoInfo video_info(const VideoFormat& format, int fps = 25);
/// A buffer with the layout of `info`, whatever its strides.
[[nodiscard]] gst::BufferPtr make_buffer(const Frame& frame, const GstVideoInfo& info);

/// A copy of a frame that passed a pad.
struct Shot {
  gst::BufferPtr buffer;
  GstVideoInfo info;

  [[nodiscard]] Frame pixels() const;
};

/// Records what passes a pad. Read shots() once the stream has ended or come to rest.
class Tap {
 public:
  Tap(GstPad* pad, bool keep_frames);

  [[nodiscard]] int count() const;
  [[nodiscard]] const std::deque<Shot>& shots() const { return shots_; }
  [[nodiscard]] std::vector<GstClockTime> timestamps() const;
  /// The names of the events, and "frame" for each frame, with spaces between them.
  [[nodiscard]] std::string log() const;
  [[nodiscard]] GstPad* pad() const { return pad_.get(); }

 private:
  void record(GstMiniObject* object);

  gst::ObjectPtr<GstPad> pad_;
  bool keep_frames_;
  mutable std::mutex mutex_;
  GstVideoInfo info_{};
  std::deque<Shot> shots_;
  std::vector<GstClockTime> timestamps_;
  std::string log_;
};

class TestPipeline {
 public:
  /// Takes a gst-launch description.
  explicit TestPipeline(const std::string& description);
  ~TestPipeline();

  [[nodiscard]] GstElement* get() const { return pipeline_.get(); }
  /// The pipeline keeps the element alive.
  [[nodiscard]] GstElement* operator[](const std::string& name) const;
  [[nodiscard]] GstPad* pad(const std::string& element, const std::string& name) const;
  void set(const std::string& element, const std::string& property, const std::string& value) const;
  /// Adds a bin with a sink pad, made from `description`, in the pipeline's state.
  GstElement* add(const std::string& description) const;

  Tap& tap(const std::string& element, bool keep_frames = true);
  /// Calls `callback` for each buffer, event or query of the `kinds` that pass the pad.
  void probe(GstPad* pad, GstPadProbeType kinds, std::function<GstPadProbeReturn(GstPadProbeInfo&)> callback) const;

  GstStateChangeReturn set_state(GstState state) const { return gst_element_set_state(get(), state); }
  /// Waits for the end of the stream or the first error, and returns that error's text.
  [[nodiscard]] std::string finish() const;
  [[nodiscard]] std::string run() const;

  /// Those so far. The pipeline keeps them alive.
  [[nodiscard]] std::vector<GstMessage*> messages(GstMessageType type) const;
  /// The texts of the errors or the warnings so far.
  [[nodiscard]] std::vector<std::string> texts(GstMessageType type) const;
  /// The element messages of that name.
  [[nodiscard]] std::vector<const GstStructure*> events(const std::string& name) const;
  /// A field of the `stats` of the element named e.
  [[nodiscard]] double stat(const std::string& field) const;

 private:
  gst::PipelinePtr pipeline_;
  std::deque<Tap> taps_;
  mutable std::mutex mutex_;
  std::vector<gst::MessagePtr> messages_;
};

/// A pipeline whose element named e gets its stream from the test, by hand.
class FedPipeline : public TestPipeline {
 public:
  explicit FedPipeline(const std::string& description, bool live = false);
  ~FedPipeline();

  /// Plays, and sends stream-start, caps and a segment.
  void start(const GstVideoInfo& info);
  void start(const SyntheticScene& scene) { start(video_info(scene.format())); }
  bool set_caps(const GstVideoInfo& info);
  bool send(GstEvent* event) const { return gst_pad_push_event(source(), event); }
  void send_segment(GstClockTime start = 0) const;
  void flush() const;

  /// Frame `index` of the scene, with its timestamp, duration and offset.
  [[nodiscard]] gst::BufferPtr frame(const SyntheticScene& scene, int index) const;
  GstFlowReturn push(gst::BufferPtr frame) const { return gst_pad_push(source(), frame.release()); }
  /// Stops at the first frame that is refused.
  GstFlowReturn push(const SyntheticScene& scene, int first, int end) const;
  /// Sends EOS, and returns as finish() does.
  [[nodiscard]] std::string end() const;
  /// All of the above, for the first `frames` frames.
  [[nodiscard]] std::string play(const SyntheticScene& scene, int frames);

  [[nodiscard]] GstPad* source() const { return source_.get(); }

 private:
  gst::ObjectPtr<GstPad> source_;
  GstVideoInfo info_{};
};

/// " e.PAD ! fakesink name=PAD" for each pad of rpcasplit.
[[nodiscard]] std::string all_pads();

}  // namespace rpca::test
