#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "rpca/api.hpp"
#include "rpca/session.hpp"

namespace rpca {

/// Grey, BGR or BGRA of 8 bits, or grey or BGR of 16, as OpenCV and NumPy hold them. Null for any other.
[[nodiscard]] RPCA_API const PixelFormat* interleaved_format(int channels, int bits);

/// A Session that is called as OpenCV's subtractors are: with one frame after another, of any size, and with no times.
/// rpca/opencv.hpp and the Python package are thin wrappers around it. One thread at a time may call it.
class RPCA_API Subtractor {
 public:
  static constexpr double kUsualFrameRate = 25;
  static constexpr double kAutomaticRate = -1;

  /// Throws as check_settings() does, and std::invalid_argument for `lookahead` or a frame rate that is not above 0.
  explicit Subtractor(const Settings& settings = {}, double frame_rate = kUsualFrameRate, Host host = {});

  /// Shows a frame to learn the scene from, so that what is in the first frame leaves no ghost. Throws
  /// std::invalid_argument once a frame has been split.
  void preview(const VideoFormat& format, ConstFrameView frame);

  /// Another `format` than the last starts a new model. As in OpenCV, a `learning_rate` of 0 learns nothing from this
  /// frame, and 1 starts afresh from it; any other leaves the pace to `history` and `hold`.
  /// Without a `time`, the frame follows the last at the frame rate.
  Session::Result split(const VideoFormat& format, ConstFrameView frame, const Outputs& outputs,
                        double learning_rate = kAutomaticRate, std::optional<double> time = {});

  /// Those of the last frame that was split. The format has no pixel format before the first, and after reset().
  [[nodiscard]] const VideoFormat& format() const { return format_; }
  [[nodiscard]] const FrameReport& report() const;
  /// What the last call of split(), finish() or reset() raised.
  [[nodiscard]] std::span<const MotionEvent> events() const { return events_; }
  /// Needs a format().
  void draw_background(FrameView out);

  /// Ends the events that are open, and writes `save-model`.
  void finish();
  /// Ends them too, and forgets the scene.
  void reset();

  /// As Session::adjust().
  void adjust(const Settings& settings);
  [[nodiscard]] Settings settings() const;
  [[nodiscard]] const Session& session() const { return session_; }

  /// Waits for all work on other threads, which a child of fork() would wait for in vain.
  void settle();

 private:
  void fit(const VideoFormat& format);
  void note(std::span<const MotionEvent> events);

  Session session_;
  double frame_rate_;
  bool freeze_;  // as it was set; the session's also follows the learning rate
  VideoFormat format_;
  const FrameReport* report_ = nullptr;
  std::vector<MotionEvent> events_;
  double last_given_time_ = 0;
  std::int64_t frames_since_ = 0;
  std::int64_t previews_ = 0;
};

}  // namespace rpca
