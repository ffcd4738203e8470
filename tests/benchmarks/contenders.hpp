#pragma once

#include <memory>
#include <opencv2/video/background_segm.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "rpca/settings.hpp"
#include "stage.hpp"

namespace rpca::bench {

/// A background subtractor at work on one video, frame by frame from the first.
class Contender {
 public:
  Contender() = default;
  Contender(const Contender&) = delete;
  Contender& operator=(const Contender&) = delete;
  virtual ~Contender() = default;

  /// Work for frame `index` that is not held against the contender, such as a change of pixel format. It comes
  /// before each split().
  virtual void prepare(int /*index*/) {}
  virtual void split(int index) = 0;
  /// Of the last frame: 0 or 255.
  [[nodiscard]] virtual Frame mask() = 0;
  /// Of the last frame. Empty if the contender has none.
  [[nodiscard]] virtual Frame background() = 0;
};

/// rpca (causal, as the elements are), split (as `rpca split` on a file), mog2, knn, cnt or segmentation.
/// It works on the whole stage, which must outlive it, and gives the video's part of its results.
[[nodiscard]] std::unique_ptr<Contender> make_contender(std::string_view name, const Stage& stage,
                                                        const Settings& settings);

/// As `rpca plate` makes it. Only the video's part.
[[nodiscard]] Frame make_plate(const Stage& stage, const Settings& settings);

/// OpenCV's mog2, knn or cnt with default settings.
[[nodiscard]] cv::Ptr<cv::BackgroundSubtractor> make_opencv_subtractor(std::string_view name);

}  // namespace rpca::bench
