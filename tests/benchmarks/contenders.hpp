#pragma once

#include <memory>
#include <opencv2/video/background_segm.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "clip.hpp"
#include "rpca/settings.hpp"

namespace rpca::bench {

/// A background subtractor at work on one video, frame by frame from the first.
class Contender {
 public:
  Contender() = default;
  Contender(const Contender&) = delete;
  Contender& operator=(const Contender&) = delete;
  virtual ~Contender() = default;

  /// Work for frame `index` that is not held against the contender, such as a change of pixel format.
  virtual void prepare(int /*index*/) {}
  virtual void split(int index) = 0;
  /// Of the last frame: 0 or 255.
  [[nodiscard]] virtual const Frame& mask() = 0;
  /// Of the last frame. Empty if the contender has none.
  [[nodiscard]] virtual Frame background() = 0;
};

/// rpca (causal, as the elements are), split (as `rpca split` on a file), mog2, knn, cnt or segmentation.
/// `video` must outlive the contender.
[[nodiscard]] std::unique_ptr<Contender> make_contender(std::string_view name, const Video& video,
                                                        const Settings& settings);

/// As `rpca plate` makes it.
[[nodiscard]] Frame make_plate(const Video& video, const Settings& settings);

/// OpenCV's mog2, knn or cnt with default settings.
[[nodiscard]] cv::Ptr<cv::BackgroundSubtractor> make_opencv_subtractor(std::string_view name);

}  // namespace rpca::bench
