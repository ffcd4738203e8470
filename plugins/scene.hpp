#pragma once

#include <gst/video/video.h>

#include <future>
#include <span>
#include <string>

#include "rpca/engine.hpp"
#include "rpca/motion.hpp"
#include "rpca/settings.hpp"

namespace rpca::gst {

/// An Engine with the settings that it leaves to its driver: zones, events, and the files to start from and save to.
/// Only `lookahead` is left to the caller. One thread at a time may use a scene, except for engine().cancel().
class Scene {
 public:
  /// Valid until the next call.
  struct Result {
    const FrameReport& report;
    std::span<const MotionEvent> events;
    std::string warning;  ///< why a periodic save failed, which is no reason to stop the stream
  };

  /// GStreamer must be initialised. Throws, naming the setting or the file that stands in the way.
  Scene(const GstVideoInfo& info, const Settings& settings, Pacing pacing);

  /// Starts from load-model or empty-scene, if one is set. It is for a stream's first scene: after a change of size or
  /// format those files no longer fit. Throws, naming the file that stands in the way.
  void restore(const GstVideoInfo& info);

  /// As Engine::split. Every `save-interval` it also begins a save.
  Result split(ConstFrameView frame, double time, const Outputs& outputs);

  /// Ends the event that is open, if any.
  std::span<const MotionEvent> finish() { return tracker_.finish(); }

  /// Takes over the adjustable options. If the new zones are unusable it keeps the old ones, and throws.
  void adjust(const Settings& settings);

  /// Copies the window, and writes it to `save-model` on another thread. The future's get() waits for the disk and
  /// throws if the write failed. Writes nothing if there is no such file to save to, or nothing learned yet.
  [[nodiscard]] std::shared_future<void> save();

  /// Whether it began from a model or a picture, and so needs no warm-up.
  [[nodiscard]] bool restored() const { return restored_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] Engine& engine() { return engine_; }

 private:
  void apply_zones(const Settings& settings);
  std::string save_if_due(double time);

  Settings settings_;
  Engine engine_;
  MotionTracker tracker_;
  bool restored_ = false;
  double last_time_;
  double unsaved_seconds_ = 0;
  std::shared_future<void> last_save_;
  std::shared_future<void> periodic_save_;  ///< until its outcome has been reported
};

/// Throws, as a Scene would later, for unusable settings and for files that are missing or cannot be written.
void check_settings(const Settings& settings);

}  // namespace rpca::gst
