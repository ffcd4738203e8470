#pragma once

#include <opencv2/core.hpp>
#include <opencv2/video/background_segm.hpp>
#include <span>
#include <utility>

#include "rpca/subtractor.hpp"

// All of this is inline, so it works with the caller's own build of OpenCV 4. Link opencv_core.
namespace rpca {

/// Takes the place of MOG2 or KNN:
///
///     cv::Ptr<cv::BackgroundSubtractor> subtractor = cv::makePtr<rpca::BackgroundSubtractor>();
///     subtractor->apply(frame, mask);
///
/// The mask holds 0 and 255; shadows are 0 unless `settings.shadows` is set.
class BackgroundSubtractor : public cv::BackgroundSubtractor {
 public:
  /// Times in `settings` are seconds, which are counted at `frame_rate`. Throws as Subtractor does.
  explicit BackgroundSubtractor(const Settings& settings = {}, double frame_rate = Subtractor::kUsualFrameRate,
                                Host host = {})
      : subtractor_{settings, frame_rate, std::move(host)} {}

  /// `image` is CV_8UC1, CV_8UC3, CV_8UC4, CV_16UC1 or CV_16UC3; any other throws cv::Exception. `mask` is allocated
  /// unless it already is CV_8UC1 of the image's size. Subtractor::split() explains the learning rate.
  void apply(cv::InputArray image, cv::OutputArray mask, double learning_rate = Subtractor::kAutomaticRate) override {
    cv::Mat frame = image.getMat();
    // MOG2 takes the empty frame at the end of a video too.
    if (frame.empty()) return clear_output(mask);
    const int bits = frame.depth() == CV_8U ? 8 : frame.depth() == CV_16U ? 16 : 0;
    const VideoFormat format{interleaved_format(frame.channels(), bits), frame.cols, frame.rows, true};
    if (format.pixel == nullptr || frame.dims != 2) {
      CV_Error(cv::Error::StsUnsupportedFormat,
               cv::format("the image is %s with %d axes, but must be CV_8UC1, CV_8UC3, CV_8UC4, CV_16UC1 or CV_16UC3 "
                          "with 2",
                          cv::typeToString(frame.type()).c_str(), frame.dims));
    }
    cv::Mat pixels;
    if (mask.needed()) {
      mask.create(frame.size(), CV_8UC1);
      pixels = mask.getMat();
    }
    if (pixels.datastart < frame.dataend && frame.datastart < pixels.dataend) frame = frame.clone();
    Outputs outputs;
    outputs.mask = view(pixels);
    subtractor_.split(format, view(frame), outputs, learning_rate);
    type_ = frame.type();
  }

#if CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR >= 413
  /// Throws cv::Exception unless `known_foreground` is empty.
  void apply(cv::InputArray image, cv::InputArray known_foreground, cv::OutputArray mask,
             double learning_rate = Subtractor::kAutomaticRate) override {
    if (!known_foreground.empty()) CV_Error(cv::Error::StsNotImplemented, "a known foreground is not supported");
    apply(image, mask, learning_rate);
  }
#endif

  /// The background of the last frame, of its type. It is empty before the first.
  void getBackgroundImage(cv::OutputArray background) const override {
    const VideoFormat& format = subtractor_.format();
    if (format.pixel == nullptr) return clear_output(background);
    background.create(format.height, format.width, type_);
    cv::Mat pixels = background.getMat();
    subtractor_.draw_background(view(pixels));
  }

  void clear() override { subtractor_.reset(); }
  [[nodiscard]] cv::String getDefaultName() const override { return "BackgroundSubtractor_RPCA"; }

  /// For the last frame's tracks and events, and to change settings.
  [[nodiscard]] Subtractor& subtractor() { return subtractor_; }

 private:
  static FrameView view(cv::Mat& picture) { return {{picture.data}, {static_cast<std::ptrdiff_t>(picture.step[0])}}; }
  static void clear_output(cv::OutputArray output) {
    if (output.needed()) output.release();
  }

  mutable Subtractor subtractor_;  // drawing uses its scratch space
  int type_ = CV_8UC1;
};

}  // namespace rpca
