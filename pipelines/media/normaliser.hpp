#pragma once

#include <gst/video/video.h>

#include <memory>

#include "media/picture.hpp"

namespace rpca::cli {

/// Makes Pictures of whatever raw video a decoder gives: upright, in one of pixel_formats() with no loss of depth, and
/// with times that start at 0 and always rise.
class Normaliser {
 public:
  /// `frame_rate` serves when the stream states none.
  explicit Normaliser(double frame_rate);
  Normaliser(Normaliser&&) noexcept;
  Normaliser& operator=(Normaliser&&) noexcept;
  ~Normaliser();

  /// `sample` is video/x-raw in system memory, of any format and size. Its time is its running time.
  [[nodiscard]] Picture operator()(GstSample* sample,
                                   GstVideoOrientationMethod orientation = GST_VIDEO_ORIENTATION_IDENTITY);

  /// Call after a seek, which restarts the running time.
  void after_seek();

  /// The running time and the stream time of the first sample, in seconds.
  [[nodiscard]] double first_running_time() const;
  [[nodiscard]] double first_stream_time() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rpca::cli
