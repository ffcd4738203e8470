#pragma once

#include <gst/app/gstappsrc.h>
#include <gst/video/video.h>

#include <chrono>
#include <optional>
#include <string>

#include "io/frames/video_frame.hpp"
#include "plugins/handles.hpp"
#include "rpca/settings.hpp"

namespace rpca::bench {

/// A GStreamer pipeline that is stopped when it goes out of scope, and is driven without a main loop.
class Pipeline {
 public:
  struct Problem {
    bool fatal = false;
    std::string text;
  };

  /// `description` is in gst-launch syntax, so it must hold no text from a user: set that as properties.
  /// Throws std::runtime_error if an element is not installed.
  explicit Pipeline(const std::string& description);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  [[nodiscard]] GstElement* get() const { return pipeline_.get(); }
  /// The pipeline keeps the element alive.
  [[nodiscard]] GstElement* element(const char* name) const;

  /// A failure shows as a problem.
  void play();

  /// The next error or warning, if one comes within `patience`. Also returns early at the end of the stream.
  [[nodiscard]] std::optional<Problem> next_problem(std::chrono::milliseconds patience = {});
  /// Whether next_problem() has seen the end of the stream.
  [[nodiscard]] bool ended() const { return ended_; }

 private:
  gst::ObjectPtr<GstElement> pipeline_;
  bool ended_ = false;
};

/// A pipeline that begins with frames like `info`. `rest` is what follows the source, which is named "frames".
class FrameFeed {
 public:
  FrameFeed(const io::FrameInfo& info, const std::string& rest);

  [[nodiscard]] Pipeline& pipeline() { return pipeline_; }
  /// Waits while the pipeline is more than a few frames behind. Throws its first error.
  void push(const io::VideoFrame& frame);

 private:
  Pipeline pipeline_;
  GstAppSrc* source_;
};

/// Sets every option of an `rpca` or `rpcasplit` element.
void configure(GstElement* element, const Settings& settings);

[[nodiscard]] GstClockTime to_clock_time(double seconds);
[[nodiscard]] gst::CapsPtr caps_of(const io::FrameInfo& info);
/// A read-only buffer without times, which shares the frame's pixels.
[[nodiscard]] GstBuffer* share(const io::VideoFrame& frame);

}  // namespace rpca::bench
