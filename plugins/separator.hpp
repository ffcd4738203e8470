#pragma once

#include <gst/video/video.h>

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "plugins/controls.hpp"
#include "plugins/port.hpp"
#include "plugins/scene.hpp"
#include "plugins/timing.hpp"

namespace rpca::gst {

/// The element's Scene: it is born with the first frame, replaced when size or format change, and saved at the end.
/// Belongs to the streaming thread, except for cancel() and save().
class Separator {
 public:
  Separator(GstElement* element, Controls& controls) : element_{element}, controls_{controls} {}

  /// Whether there is a scene, and it is for such frames.
  [[nodiscard]] bool fits(const VideoFormat& format) const { return scene_ && scene_->engine().format() == format; }
  void begin(const GstVideoInfo& info, Pacing pacing, const Timeline& timeline);
  [[nodiscard]] const Settings& settings() const { return scene_->settings(); }
  [[nodiscard]] EngineStats stats() const { return stats_; }

  void defer_updates(bool defer) { defer_ = defer; }
  void preview(ConstFrameView frame, double time);
  /// Fills the frames that `ports` have begun, and posts events. The objects are valid until the next call.
  std::span<const Object> split(MappedFrame& input, double time, std::deque<Port>& ports, const Timeline& timeline);

  /// Ends the event that is open, if any.
  void close_event(const Timeline& timeline);
  /// Saves, unless no frame has come since it last did so. Throws if the file cannot be written.
  void save_at_end();
  void stop();

  /// Abandons the solve, and returns once the scene is idle.
  void cancel();
  /// False if there is no model yet, or no file to save it to. Throws if the file cannot be written.
  bool save();

 private:
  void apply_controls(const Timeline& timeline);
  [[nodiscard]] std::shared_ptr<Scene> share_scene();
  void replace_scene(std::shared_ptr<Scene> scene);

  GstElement* element_;
  Controls& controls_;

  // Lock order: use_mutex_, then pointer_mutex_. Nothing is pushed or posted while either is held.
  std::mutex use_mutex_;      ///< held while the scene works, which on a file includes waiting for a solve
  std::mutex pointer_mutex_;  ///< the streaming thread alone changes scene_, and so reads it without
  std::shared_ptr<Scene> scene_;

  Frame spare_mask_;  ///< for a transparent foreground when no pad takes the mask
  EngineStats stats_;
  bool defer_ = false;
  bool unsaved_ = false;
};

}  // namespace rpca::gst
