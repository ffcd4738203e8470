#pragma once

#include <gst/gst.h>

#include <chrono>
#include <optional>
#include <string>

#include "plugins/handles.hpp"

namespace rpca::cli {

/// A GStreamer pipeline that is stopped when it goes out of scope, and is driven without a main loop.
class Pipeline {
 public:
  struct Problem {
    bool fatal = false;
    GQuark domain = 0;
    int code = 0;
    std::string text;
    std::string source;  ///< the kind of element that raised it, such as "Codec/Demuxer"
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

[[nodiscard]] GstClockTime to_clock_time(double seconds);
/// NaN for GST_CLOCK_TIME_NONE.
[[nodiscard]] double to_seconds(GstClockTime time);

}  // namespace rpca::cli
