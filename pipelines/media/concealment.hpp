#pragma once

#include <gst/gst.h>

#include <atomic>

namespace rpca::cli {

/// Notices when one of FFmpeg's decoders paints over the missing part of a frame, as it does where a stream is cut off.
/// gst-libav passes such a frame on as a good one; only FFmpeg's log tells.
class ConcealmentWatch {
 public:
  ConcealmentWatch() = default;
  ConcealmentWatch(const ConcealmentWatch&) = delete;
  ConcealmentWatch& operator=(const ConcealmentWatch&) = delete;
  ~ConcealmentWatch();

  /// For each element that is plugged in, from any thread.
  void attach(GstElement* element);

  [[nodiscard]] bool happened() const { return happened_; }

 private:
  std::atomic<bool> happened_ = false;
};

}  // namespace rpca::cli
