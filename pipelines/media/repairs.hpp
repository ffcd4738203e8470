#pragma once

#include <gst/gst.h>

#include <atomic>
#include <mutex>
#include <string>

#include "plugins/handles.hpp"

namespace rpca::cli {

/// Corrects the stock elements of GStreamer 1.22 where they would lose frames, mislabel them, crash or hang.
/// It must outlive the pipeline's threads.
class Repairs {
 public:
  void attach_sink(GstElement* sink);
  /// For each element that is plugged in, from any thread.
  void attach(GstElement* element);

  /// For each sample that reaches the sink.
  [[nodiscard]] gst::SamplePtr mend(gst::SamplePtr sample) const;

  /// decodebin swallows the error of a demuxer that fails very soon after it is plugged in, and then waits for ever.
  [[nodiscard]] bool demuxer_gave_up();

 private:
  GstPadProbeReturn on_coded_data(GstPadProbeInfo* probe);
  GstPadProbeReturn take_colorimetry(GstPadProbeInfo* probe);
  GstPadProbeReturn restore_colorimetry(GstPadProbeInfo* probe);

  std::atomic<bool> awaiting_key_frame_ = false;
  std::atomic<bool> matroska_ = false;
  std::atomic<bool> program_stream_ = false;
  std::mutex mutex_;  // for the two below
  std::string container_colorimetry_;
  gst::ObjectPtr<GstElement> demuxer_;
};

}  // namespace rpca::cli
