#pragma once

#include <gst/gst.h>

#include <mutex>
#include <set>

namespace rpca::cli {

/// Finds frames that the container holds but that never come out, because parsers and decoders drop what is broken
/// without a word. It must outlive the pipeline's threads.
class LossCounter {
 public:
  /// For each element that is plugged in, from any thread.
  void attach(GstElement* element);

  /// For each decoded frame. Returns whether frames were lost since the one before.
  [[nodiscard]] bool lost_before(const GstBuffer* frame);
  /// After the last frame. Returns whether more should have followed.
  [[nodiscard]] bool lost_at_end();

 private:
  GstPadProbeReturn on_coded_data(GstPadProbeInfo* probe);

  std::mutex mutex_;
  std::set<GstClockTime> awaited_;
  GstClockTime next_due_ = GST_CLOCK_TIME_NONE;
  GstClockTime segment_stop_ = GST_CLOCK_TIME_NONE;
  int decoders_ = 0;
};

}  // namespace rpca::cli
