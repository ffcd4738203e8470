#pragma once

#include <gst/video/video.h>

#include <atomic>
#include <cstdint>
#include <string>

#include "media/concealment.hpp"
#include "media/download_check.hpp"
#include "media/loss_counter.hpp"
#include "media/pipeline.hpp"
#include "media/repairs.hpp"
#include "plugins/handles.hpp"

namespace rpca::cli {

enum class Track : std::uint8_t { kVideo, kSound };

/// Decodes the first video or sound track of a URI, a few samples ahead of the caller.
class Decoder {
 public:
  Decoder(const std::string& uri, Track track);

  /// Null at the end, after a failure, and soon after stop_requested().
  [[nodiscard]] gst::SamplePtr next();

  /// Goes on from the last key frame before `stream_time`. Returns whether the container agreed to.
  [[nodiscard]] bool seek(double stream_time);

  /// Why the stream ended early, or else the first sign of damage in it. Empty if all is well.
  [[nodiscard]] const std::string& trouble() const { return trouble_; }

  /// In a file that is not local, as far as it has come in.
  [[nodiscard]] Flaw download_flaw() { return download_.flaw(); }

  // These are known once next() has returned a sample.
  [[nodiscard]] bool has_sound() const { return has_sound_; }
  /// Whether the container stamps each frame, so that times after a seek can be trusted.
  [[nodiscard]] bool seekable() const { return seekable_; }
  [[nodiscard]] GstVideoOrientationMethod orientation() const { return orientation_; }
  /// In seconds; NaN if unknown.
  [[nodiscard]] double duration() const;

 private:
  void on_element(GstElement* element);
  void on_pad(GstPad* pad);
  GstPadProbeReturn on_sink_event(GstPadProbeInfo* probe);
  void read_problems();
  void note_damage(bool damaged);

  Track track_;
  std::atomic<bool> has_sound_ = false;
  std::atomic<bool> has_video_ = false;
  std::atomic<bool> all_pads_seen_ = false;
  std::atomic<bool> seekable_ = false;
  std::atomic<GstVideoOrientationMethod> orientation_ = GST_VIDEO_ORIENTATION_IDENTITY;
  Repairs repairs_;
  LossCounter losses_;
  ConcealmentWatch concealment_;
  DownloadCheck download_;
  bool delivered_ = false;
  bool failed_ = false;
  std::string trouble_;

  Pipeline pipeline_;  // after all that its threads use, so that it stops first
  GstElement* sink_;
};

}  // namespace rpca::cli
