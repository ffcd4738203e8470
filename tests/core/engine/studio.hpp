#pragma once

#include <functional>
#include <opencv2/core.hpp>
#include <set>

#include "rpca/engine.hpp"
#include "support/scores.hpp"

namespace rpca::test {

/// Grey footage that is drawn frame by frame, for what a Script cannot say.
class Studio {
 public:
  /// Draws the frame at `time` over the set, and its objects into `truth`.
  using Draw = std::function<void(double time, cv::Mat1f& picture, cv::Mat1b& truth)>;

  struct Take {
    /// Of all tracks in any of the frames.
    [[nodiscard]] std::set<std::int64_t> ids() const;

    MaskScore pixels;
    ObjectScore objects;
    int scene_changes = 0;
    std::vector<FrameReport> reports;
  };

  Studio(cv::Size size, double texture, double fps, Draw draw, double noise = 1.5);

  /// Plays on to `time`, and scores those frames.
  Take until(double time);
  /// Previews the frames from the next one to `time`.
  void preview(double time);

  [[nodiscard]] PictureError background_error() const;

  Engine engine;

 private:
  [[nodiscard]] Frame shoot(int index, cv::Mat1b& truth);

  Frame background_{engine.format()};
  double fps_;
  Draw draw_;
  cv::RNG random_{1};
  cv::Mat1f set_;
  cv::Mat1f grain_;
  int frames_ = 0;
};

void put(cv::Rect box, double level, cv::Mat1f& picture, cv::Mat1b& truth);

/// Someone who stands on `feet`, with a head, a coat of that level, and darker legs.
void put_person(cv::Point2d feet, int height, double coat, cv::Mat1f& picture, cv::Mat1b& truth);

/// Adds `levels` inside an ellipse whose edge is blurred.
void put_soft(cv::Point centre, cv::Size axes, double levels, double blur, cv::Mat1f& picture, cv::Mat1b& truth);

}  // namespace rpca::test
