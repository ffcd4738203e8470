#pragma once

#include <opencv2/core/types.hpp>

#include "clip.hpp"

namespace rpca::bench {

/// Shows a video to the contenders: as it is, or unscaled inside a larger frame. Around it is then its first frame,
/// mirrored again and again, with noise. Large frames are made when asked for, as a clip of them would fill the memory.
class Stage {
 public:
  /// `video` must outlive the stage and its copies. An empty `size` stands for the video's own.
  /// Throws std::invalid_argument if the video does not fit, or is to be inset and is not in planes of bytes.
  explicit Stage(const Video& video, cv::Size size = {});

  [[nodiscard]] const Video& video() const { return video_; }
  [[nodiscard]] const io::FrameInfo& info() const { return info_; }
  [[nodiscard]] io::VideoFrame frame(std::size_t index) const;
  /// The video's part of a picture of the stage, in any format. Empty if `picture` is.
  [[nodiscard]] Frame crop(const Frame& picture) const;

 private:
  [[nodiscard]] io::VideoFrame make_surround(std::uint64_t seed) const;

  const Video& video_;
  io::FrameInfo info_;
  cv::Point corner_;
  Video surrounds_;  // none if the video is shown as it is
};

}  // namespace rpca::bench
