#pragma once

#include <opencv2/core/types.hpp>
#include <optional>
#include <vector>

#include "io/frames/video_frame.hpp"
#include "rpca/session.hpp"

namespace rpca::io {

/// Tells from one key frame after another whether the frames between them are worth decoding.
class Lookout {
 public:
  /// `session` must outlive it.
  explicit Lookout(Session& session) : session_{session} {}

  /// Whether nothing happens between the last key frame and this one: no object is being followed, and whatever stands
  /// out in one of them stands in the same place in the other. The session has had all frames before the last.
  [[nodiscard]] bool is_quiet_until(const VideoFrame& key);

 private:
  using Boxes = std::vector<cv::Rect>;

  /// A small part of the frame that keeps changing and gives no object, as a camera's clock does.
  struct Flicker {
    cv::Rect box;
    int false_alarms = 0;
    double last_alarm = 0;
    double last_change = 0;
  };

  [[nodiscard]] std::optional<Boxes> glance(const VideoFrame& key);
  void note_false_alarm(const cv::Rect& box, const VideoFrame& key);
  [[nodiscard]] bool is_flicker(const cv::Rect& box, double time);

  Session& session_;
  std::optional<Boxes> last_sight_;
  Boxes alarms_;  // for which the last stretch was decoded
  std::vector<Flicker> flickers_;
};

}  // namespace rpca::io
