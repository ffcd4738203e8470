#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rpca/api.hpp"
#include "rpca/engine.hpp"
#include "rpca/format.hpp"
#include "rpca/settings.hpp"
#include "rpca/site.hpp"

namespace rpca {

/// Where an object's centroid was at a time.
struct PathPoint {
  double time = 0;
  Point place{};

  friend bool operator==(const PathPoint&, const PathPoint&) = default;
};

/// Times are those of the frames, on the caller's clock. Where a frame had none, they are counted on from the last.
/// An event is raised once it is certain, which is after its time.
struct MotionEvent {
  enum class Kind : std::uint8_t {
    kMotionStart,    ///< at the first frame with motion
    kMotionEnd,      ///< at the last
    kSceneChange,    ///< at the first frame of the new scene
    kObjectStart,    ///< when the object was first seen, or entered a region
    kObjectStopped,  ///< when it came to rest
    kObjectEnd,      ///< when it was last seen
    kLineCrossed,    ///< when it was first seen past the line
    kAdrift,         ///< when the camera's motion could no longer be followed
  };

  static constexpr std::size_t kMostIds = 1000;
  static constexpr std::size_t kMostPathPoints = 100;

  Kind kind = Kind::kMotionStart;
  double time = 0;
  double duration = 0;  ///< motion-end and object-end: seconds since the time of the start
  double area = 0;      ///< the share of the frame that `objects` cover
  /// What moves, or the one object, in the best frame for the two ends and otherwise in the frame that raised the
  /// event.
  std::vector<Track> objects{};
  /// Motion: the first kMostIds objects that have taken part so far, in order of appearance.
  std::vector<std::int64_t> ids{};
  /// The time of the frame that `objects` are from. The best one shows them largest and clear of the frame's edge.
  double best_time = 0;
  std::vector<std::string> regions{};      ///< those that `objects` are in; for the two ends, all that were entered
  std::string line{};                      ///< line-crossed
  Direction direction = Direction::kLeft;  ///< line-crossed: across the line, whatever the angle of the object
  std::vector<PathPoint> path{};           ///< object-end: from first sight to last, thinned to kMostPathPoints
};

/// Such as "motion-start". The text ends with a zero byte.
[[nodiscard]] RPCA_API std::string_view name(MotionEvent::Kind kind);

/// Turns the tracks of single frames into events. Every motion-start gets one motion-end, and every object-start one
/// object-end.
///
/// A track starts once it is `min_duration` old and, if there are `regions`, in one of them. A frame has motion if such
/// a track is in sight, in a region and not at rest. Motion ends after `quiet_time` without any.
class RPCA_API MotionTracker {
 public:
  MotionTracker();
  MotionTracker(MotionTracker&&) noexcept;
  MotionTracker& operator=(MotionTracker&&) noexcept;
  ~MotionTracker();

  /// Gives the size of the frames, which `regions`, `lines` and the choice of the best frame need.
  void set_format(const VideoFormat& format);

  /// Takes the next frame. As for the engine, times may repeat, jump, run backwards or be NaN.
  /// The events are valid until the next call. Throws std::invalid_argument for regions or lines that cannot be used.
  std::span<const MotionEvent> update(const FrameReport& report, double time, const Settings& settings);

  /// Ends all objects and the motion, if any: at the end of the stream, or when the camera is lost.
  std::span<const MotionEvent> finish();

  /// The regions and lines as the last frame had them.
  [[nodiscard]] const Site& site() const;

  /// Whether motion has started and not ended.
  [[nodiscard]] bool in_motion() const;
  /// Whether the last frame is the best so far of that motion. The frame that raises motion-start is.
  [[nodiscard]] bool at_best_frame() const;

 private:
  class RPCA_PRIVATE Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace rpca
