#pragma once

#include <gst/gst.h>

#include <mutex>

#include "media/structure_check.hpp"

namespace rpca::cli {

/// Checks the structure of a remote file on its way in, since it cannot be looked through afterwards.
/// It must outlive the pipeline's threads.
class DownloadCheck {
 public:
  void attach(GstElement* source);

  /// In what has come so far.
  [[nodiscard]] Flaw flaw();

 private:
  GstPadProbeReturn on_data(GstPad* pad, GstPadProbeInfo* probe);

  std::mutex mutex_;
  StructureCheck check_;
  Offset reached_ = 0;
  gint64 size_ = -1;
};

}  // namespace rpca::cli
