#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "rpca/api.hpp"
#include "rpca/engine.hpp"
#include "rpca/settings.hpp"

namespace rpca {

/// Times are those of the frames, on the caller's clock. Where a frame had none, they are counted on from the last.
struct MotionEvent {
  enum class Kind : std::uint8_t { kMotionStart, kMotionEnd, kSceneChange };

  Kind kind = Kind::kMotionStart;
  double time = 0;      ///< of the first frame with motion, of the last one, or of the first frame of the new scene
  double duration = 0;  ///< motion-end: seconds from the first frame with motion to the last
  double area = 0;      ///< the share of the frame that `objects` cover
  /// motion-start: those in the frame that raised it. motion-end: those in the event's fullest frame.
  std::vector<Object> objects;
};

/// "motion-start", "motion-end" or "scene-change". The text ends with a zero byte.
[[nodiscard]] RPCA_API std::string_view name(MotionEvent::Kind kind);

/// Turns the reports of single frames into events. Every motion-start gets one motion-end.
///
/// A frame has motion if it is reliable and one of its objects covers `min_area`. An event starts once motion has
/// lasted `min_duration`, and ends after `quiet_time` without any.
class RPCA_API MotionTracker {
 public:
  /// Takes the next frame. As for the engine, times may repeat, jump, run backwards or be NaN.
  /// The events are valid until the next call.
  std::span<const MotionEvent> update(const FrameReport& report, double time, const Settings& settings);

  /// Ends the event that is open, if any: at the end of the stream, or when the camera is lost.
  std::span<const MotionEvent> finish();

  /// Whether an event has started and not ended.
  [[nodiscard]] bool in_motion() const { return run_ && run_->announced; }

 private:
  /// Motion from its first frame on, whether or not it becomes an event.
  struct Run {
    double start = 0;
    double credit = 0;  ///< seconds with motion less seconds without, so that one missed frame does not start it over
    double quiet = 0;
    bool announced = false;
    MotionEvent end;
  };

  /// Moves to the frame at `time`, and returns the seconds that count as having passed.
  double advance(double time);
  void note_motion(std::vector<Object> objects, double step, const Settings& settings);
  void note_stillness(bool reliable, double step, const Settings& settings);
  void end_run();

  double now_ = std::numeric_limits<double>::quiet_NaN();
  std::optional<double> last_step_;
  std::optional<Run> run_;
  std::vector<MotionEvent> events_;
};

}  // namespace rpca
