#pragma once

#include <filesystem>
#include <opencv2/core.hpp>

#include "clip.hpp"

namespace rpca::bench {

/// A few seconds of real footage in memory that play back and forth for ever, so that no decoder is timed.
class Footage {
 public:
  static constexpr double kFrameRate = 25;

  /// Takes up to `frames` frames from the middle of the file.
  Footage(const std::filesystem::path& file, int frames);

  /// As I420 of another size. Enlarging smooths the sensor's noise away, so larger frames get fresh noise.
  [[nodiscard]] Footage scaled(cv::Size size) const;
  /// Its first `frames` frames in another pixel format.
  [[nodiscard]] Footage converted(const PixelFormat& pixel, int frames) const;

  [[nodiscard]] const io::VideoFrame& operator[](int index) const;
  [[nodiscard]] static double time(int index) { return index / kFrameRate; }

 private:
  explicit Footage(Video frames) : frames_{std::move(frames)} {}

  Video frames_;
};

}  // namespace rpca::bench
